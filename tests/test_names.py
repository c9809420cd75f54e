import ast
from collections import Counter

from tests.sessions import ROOT


def type_names(file):
    for node in ast.parse(file.read_text("utf-8")).body:
        if isinstance(node, ast.ClassDef):
            yield node.name
        elif (
            isinstance(node, ast.Assign)
            and (name := getattr(node.targets[0], "id", "_"))[0].isupper()
            and not name.isupper()
        ):
            yield name


def test_no_two_types_share_a_name():
    names = Counter(name for file in (ROOT / "cdbsh").rglob("*.py") for name in type_names(file))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
