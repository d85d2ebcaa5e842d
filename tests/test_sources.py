import re
from collections import defaultdict
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "src"


def test_no_two_types_share_a_name():
    """The linker would silently give one of them the other's destructor and templates."""
    defined_in = defaultdict(set)
    for path in SOURCES.rglob("*.[ch]pp"):
        scopes = []
        for line in path.read_text().splitlines():
            if opened := re.match(r"namespace ?([\w:]*) ?\{", line):
                scopes.append(opened[1] or str(path))
            elif line.startswith("}  // namespace"):
                scopes.pop()
            elif defined := re.match(r"(?:struct|class|enum class) (\w+)( [:{]| final)", line):
                defined_in["::".join([*scopes, defined[1]])].add(path)
    assert "ashtrace::Records" in defined_in
    assert not {name: paths for name, paths in defined_in.items() if len(paths) > 1}
