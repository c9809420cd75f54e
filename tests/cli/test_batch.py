import os
import random
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cdbsh.commands.pages import info
from cdbsh.shell.dispatch import COMMANDS
from tests.sessions import DEMO, Transcript

CDBSH = [sys.executable, "-m", "cdbsh"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["demo", "-c", "grep no-such-word"], 0),
        (["demo", "-c", "x 999"], 1),
        (["demo", "-c", "grep a(b"], 1),
        (["attach", "missing.jsonl", "-c", "info"], 1),
        (["demo", "-x", "missing.cdb", "--batch"], 1),
        (["demo", "-c", "frobnicate"], 2),
        (["demo", "-c", "x seven"], 2),
        (["demo", "--frobnicate"], 2),
        (["ingest", DEMO], 2),
        (["attach", "-c", "info"], 2),
        (["frobnicate"], 2),
        (["demo", "-c", "x 22"], 3),
        (["demo", "-c", "peek 10"], 3),
    ],
)
def test_exit_codes_come_with_one_line(cdbsh, arguments, code):
    done = cdbsh(*arguments)
    assert (done.returncode, done.error.count("\n")) == (code, bool(code))
    (answer,) = cdbsh(*arguments, "--json").answers
    assert ("error" in answer) == bool(code)


def test_a_batch_stops_at_the_first_failure_or_keeps_its_code(cdbsh):
    commands = ["-c", "x 22", "-c", "x 999", "-c", "x 0", "--json"]
    stopped, kept_going = cdbsh("demo", *commands), cdbsh("demo", *commands, "-keep-going")
    assert (stopped.returncode, [answer["error"]["code"] for answer in stopped.answers]) == (3, ["sealed"])
    assert (kept_going.returncode, len(kept_going.answers)) == (3, 3)


def test_commands_scripts_and_stdin_run_in_the_order_given(cdbsh):
    Path("two.cdb").write_bytes(b"\xef\xbb\xbf# saved on Windows\r\n\r\nx 2\r\n")
    done = cdbsh("demo", "--json", "-ex", "x 1", "-x", "two.cdb", "--ex", "x 3", stdin=b"x 4\nquit\nx 5\n")
    assert [answer["page"] for answer in done.answers] == [1, 2, 3, 4]


def test_a_script_in_utf16_is_named_as_such(cdbsh):
    Path("wide.cdb").write_text("info\n", "utf-16")
    assert "UTF-16" in cdbsh("demo", "-x", "wide.cdb").error


def test_the_local_rc_runs_only_as_it_was_approved(cdbsh, scratch_home):
    def pages(*options):
        return [answer.get("page") for answer in cdbsh("demo", "--batch", "--json", *options).answers]

    Path(".cdbrc").write_text("x 2\n")
    refused = cdbsh("demo", "--batch")
    assert refused.returncode == 1
    assert "cdbsh allow" in refused.error
    (scratch_home / ".cdbrc").write_text("x 1\n")
    cdbsh("allow")
    assert (pages(), pages("--nx")) == ([1, 2], [])
    Path(".cdbrc").write_text("x 3\n")
    assert pages() == [1]


def test_define_and_source(cdbsh):
    Path("both.cdb").write_text("define both\n  x $arg0\n  x $arg1\nend\nboth 1 2\n")
    done = cdbsh("demo", "--json", "-c", "source both.cdb", "-c", "both 3 22")
    assert [result["page"] for result in done.answers[0]["results"][1]["results"]] == [1, 2]
    assert (done.answers[1]["results"][0]["page"], done.returncode) == (3, 3)
    assert "call itself" in cdbsh("demo", "-c", "define loop loop", "-c", "loop").error


def test_pipe_feeds_a_program(cdbsh):
    count = f'"{sys.executable}" -c "import sys; print(len(sys.stdin.readlines()))"'
    assert cdbsh("demo", "-c", f"pipe bt 3 | {count}").text.strip() == "4"


def test_prefixes_and_did_you_mean(cdbsh):
    assert cdbsh("demo", "--json", "-c", "inf plug").answers[0]["plugins"]
    assert "Did you mean 'grep'?" in cdbsh("demo", "-c", "gerp x").error
    assert "could be" in cdbsh("demo", "-c", "t").error
    assert "Did you mean '--errors'" in cdbsh("demo", "-c", "bt --erors").error


def test_a_setting_takes_effect(cdbsh):
    done = cdbsh("demo", "--json", "-c", "set budget 50", "-c", "show budget", "-c", "ws refund fee")
    assert done.answers[1] == {"settings": {"budget": 50}}
    assert 0 < done.answers[2]["bytes_paged_in"] <= 200


def test_a_bug_ends_neither_the_shell_nor_its_silence_on_page_text(cdbsh, monkeypatch):
    monkeypatch.setattr(info, "Counter", lambda _: {}["text of a page"])
    done = cdbsh("demo", "--keep-going", "-c", "info", "-c", "x 0")
    assert "internal error: KeyError" in done.error
    assert "text of a page" not in done.error
    assert "C-1042" in done.text


def test_every_example_in_the_help_works_on_the_demo(cdbsh):
    needs_a_file_or_a_person = {"shell", "compare", "source", "attach", "peek", "pipe"}
    for declared in (one for one in COMMANDS if one.name != "follow"):
        setting = ["pin 7", "break error", "frame 16" if declared.name == "finish" else "frame 24"]
        done = cdbsh("demo", *(word for line in [*setting, declared.example] for word in ("-c", line)))
        assert done.returncode in ((0, 1, 2, 3) if declared.name in needs_a_file_or_a_person else (0, 5)), done.error
        shutil.rmtree(os.environ["CDBSH_HOME"])


def test_any_line_gets_an_answer_or_a_clear_error(cdbsh):
    rng = random.Random(3)
    names = [declared.name for declared in COMMANDS if declared.name not in ("quit", "pipe", "define", "follow")]
    pieces = [
        *"'\"\\/@:-#$(*[é\0\x1b",
        "--",
        "-b",
        "-n",
        "-i",
        "0",
        "7",
        "-3",
        "9" * 30,
        "²",
        "3:9-2",
        "fees.py",
        " ",
        " ",
        " ",
    ]
    lines = [
        rng.choice(names) + rng.choice(" /") + "".join(rng.choices(pieces, k=rng.randrange(6))) for _ in range(2500)
    ]
    done = cdbsh("demo", "--keep-going", *(word for line in lines for word in ("-c", line)))
    assert [line for line in done.error.splitlines() if "internal error" in line] == []
    assert "\x1b" not in done.error


def test_a_closed_pipe_is_silent(save):
    session = Transcript()
    session.run("seq 99999", "\n".join(map(str, range(99_999))))
    with subprocess.Popen([*CDBSH, "attach", save(session), "-c", "x 2"], stdout=-1, stderr=-1) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_c_locale_and_an_odd_folder_change_nothing(save):
    path = save(
        Transcript("Größe 日本語"), "my [odd] 100% föl#der?/s.jsonl".replace("?", "" if os.name == "nt" else "?")
    )
    environment = os.environ | {"LC_ALL": "C", "CDBSH_HOME": str(path.parent / "state")}
    done = subprocess.run([*CDBSH, "attach", path, "-c", "ws 日本語"], capture_output=True, env=environment)
    assert "Größe 日本語" in done.stdout.decode()


def test_a_batch_imports_nothing_heavy(cdbsh):
    cdbsh("attach", DEMO, "-c", "info")
    commands = ["-c", "bt", "-c", "x 7", "-c", "grep fee", "-c", "ws fee"]
    log = subprocess.run(
        [sys.executable, "-X", "importtime", *CDBSH[1:], "attach", DEMO, *commands], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in log.stderr.splitlines()}
    assert "msgpack" in imported
    assert imported.isdisjoint({"prompt_toolkit", "rich", "pygments", "msgspec"})


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux")
@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("-c bt -c info --keep-going > /dev/full", "no space left"),
        ("--json -c bt > /dev/full", "no space left"),
        ("-c bt >&-", "stdout: it is closed"),
        ("<&-", "stdin is closed"),
    ],
)
def test_a_stream_that_cannot_be_used_gets_one_line(ending, cause):
    done = subprocess.run(f"{shlex.join(CDBSH)} demo {ending}", shell=True, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (1, 1, True)


def test_a_filter_beside_a_target_is_not_dropped_in_silence(cdbsh):
    assert "do not apply to a TARGET" in cdbsh("analyze", DEMO, "--agent", "codex").error


def test_a_mistyped_waiver_is_not_reported_as_taken_back(cdbsh):
    assert "nothing was taken back" in cdbsh("gate", "--revoke", "0" * 32).error
