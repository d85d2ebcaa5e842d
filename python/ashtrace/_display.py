"""Results as HTML, for notebooks."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from typing import Any

from ashtrace._charts import CHARTS


def to_html(
    command: str, fields: Mapping[str, Any], summary: str, files: Mapping[str, str], table: Any
) -> str:
    if "report.html" in files:
        return (
            f'<iframe title="{escape(command)} report" sandbox="allow-scripts" '
            'style="width:100%;height:720px;border:1px solid #8884;resize:vertical" '
            f'srcdoc="{escape(files["report.html"])}"></iframe>'
        )
    charts = "".join(CHARTS[command](fields, table)) if command in CHARTS else ""
    if table is not None:
        # Rows may be personal, and a notebook keeps what it shows.
        summary += f"to_pandas() gives {len(table):,} rows of {', '.join(table.column_names)}."
    return f'<div>{charts}</div><pre style="white-space:pre-wrap">{escape(summary)}</pre>'
