"""Installs the package that docs/plugins.md gives, as pip would, and uses each of its plugins."""

import re
import sys
import tomllib

import pytest

from cdbsh.shell.dispatch import COMMANDS
from tests.sessions import DEMO, ROOT

BLOCKS = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/plugins.md").read_text("utf-8"), re.S)
CHAT = (
    b'{"speaker": "person", "words": "Is Project Bluebird late?"}\n{"speaker": "bot", "words": "Bluebird is fine."}\n'
)
FAULTY = """
class Raises:
    version, exhaustive = "1", False
    def screen(self, body, kind): raise ValueError(body)
    def score(self, question, chunks): raise ValueError(chunks)
class Rambles(Raises):
    def screen(self, body, kind): return [("credential", body.decode(), 0, 1)]
class Empty: ...
"""


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    groups = tomllib.loads(BLOCKS[0])["project"]["entry-points"]
    for name, target in {"raises": "Raises", "rambles": "Rambles", "empty": "Empty", "gone": "Gone"}.items():
        groups["cdbsh.gates"][name] = groups["cdbsh.rankers"][name] = f"cdbsh_extras:{target}"
    groups["cdbsh.commands"]["gone"] = "cdbsh_extras:gone"
    metadata = tmp_path / "site/cdbsh_extras-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: cdbsh-extras\nVersion: 1.0\n")
    sections = (f"[{group}]\n" + "".join(f"{n} = {t}\n" for n, t in points.items()) for group, points in groups.items())
    (metadata / "entry_points.txt").write_text("".join(sections))
    (tmp_path / "site/cdbsh_extras.py").write_text(BLOCKS[1] + FAULTY)
    monkeypatch.syspath_prepend(tmp_path / "site")
    vars(COMMANDS).pop("_by_name", None)
    yield
    vars(COMMANDS).pop("_by_name", None)
    COMMANDS.faults.clear()
    sys.modules.pop("cdbsh_extras", None)


def test_a_reader(cdbsh, save):
    assert cdbsh("attach", save(CHAT), "-c", "x/r 1").text == "Bluebird is fine."


def test_a_gate_screens_an_image_that_was_written_without_it(cdbsh, save):
    path = save(CHAT)
    assert cdbsh("attach", path, "-c", "x 0").returncode == 0
    assert cdbsh("attach", path, "--gate", "codename", "-c", "x/r 0").returncode == 3
    assert "Project" not in cdbsh("attach", path, "--gate", "codename", "-c", "bt", "-c", "info", "-c", "ws late").text


def test_a_store(cdbsh, tmp_path):
    cdbsh("ingest", DEMO, "-o", tmp_path / "img", "--store", "zip")
    assert next((tmp_path / "img").glob("swap.*")).read_bytes().startswith(b"PK")
    assert cdbsh("attach", tmp_path / "img", "-c", "x/r 12").text == "count(*)\n312"


def test_a_ranker(cdbsh):
    assert cdbsh("demo", "--json", "--ranker", "newest", "-c", "ws strip").answers[0]["slices"][0]["page"] == 52


def test_a_command(cdbsh):
    assert cdbsh("demo", "-c", "wc 12").text == "2 words.\n"
    assert cdbsh("demo", "-c", "wc 22").returncode == 3
    assert re.search("Extras +wc", cdbsh("demo", "-c", "help").text)
    assert "the command 'gone' is broken" in cdbsh("demo", "-c", "gone").error


def test_all_are_listed_with_their_faults(cdbsh):
    listed = cdbsh("demo", "--json", "-c", "info plugins").answers[0]["plugins"]
    outside = {(one["kind"], one["name"]): one["fault"] for one in listed if one["package"] == "cdbsh-extras"}
    assert outside["store", "zip"] == ""
    assert "is broken" in outside["gate", "gone"]


@pytest.mark.parametrize("name", ["raises", "rambles", "empty", "gone", "missing"])
@pytest.mark.parametrize(("kind", "code"), [("gate", 3), ("ranker", 1)])
def test_a_bad_plugin_is_a_clear_error_and_a_bad_gate_refuses(cdbsh, kind, code, name):
    done = cdbsh("demo", f"--{kind}", name, "-c", "ws tier")
    assert (done.returncode, done.text, done.error.count("\n")) == (code, "", 1)
    assert kind in done.error
    assert "C-1042" not in done.error


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(BLOCKS[2], {})
    assert 'Decimal("25.00")' in capsys.readouterr().out
