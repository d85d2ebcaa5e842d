"""Results as HTML, for notebooks."""

from __future__ import annotations

from collections.abc import Mapping
from html import escape
from typing import Any


def to_html(
    command: str, fields: Mapping[str, Any], summary: str, files: Mapping[str, str], table: Any
) -> str:
    if "report.html" in files:
        return (
            f'<iframe title="{escape(command)} report" sandbox="allow-scripts" '
            'style="width:100%;height:720px;border:1px solid #8884;resize:vertical" '
            f'srcdoc="{escape(files["report.html"])}"></iframe>'
        )
    return f'<pre style="white-space:pre-wrap">{escape(summary)}</pre>'
