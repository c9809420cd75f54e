"""The real program in a pseudo-terminal, read through a terminal emulator."""

import os
import sys

import pyte
import pytest

from tests.sessions import DEMO, Transcript

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
PATIENCE_SECONDS = 30


class Terminal:
    def __init__(self, *arguments, **environment):
        self.screen = pyte.Screen(80, 24)
        self._stream = pyte.ByteStream(self.screen)
        variables = os.environ | {"TERM": "xterm", "PAGER": "cat"} | environment
        self.process = pexpect.spawn(
            sys.executable, ["-m", "cdbsh", *map(str, arguments)], env=variables, dimensions=(24, 80)
        )
        self.process.delaybeforesend = None
        self.screen.write_process_input = self.process.send

    def type(self, keys, until):
        self.process.send(keys)
        while until not in (shown := "\n".join(self.screen.display)):
            self._read()
        return shown

    def wait_for_prompt(self):
        """Control keys that come sooner would go to the terminal's own line editing."""
        while self.screen.display[self.screen.cursor.y].strip() != "(cdb)":
            self._read()

    def _read(self):
        arrived = self.process.expect([r"(?s).+", pexpect.TIMEOUT], timeout=PATIENCE_SECONDS) == 0
        assert arrived, "\n".join(self.screen.display)
        self._stream.feed(self.process.after)

    def leave(self):
        self.process.send("quit\r")
        self.process.expect(pexpect.EOF)
        self.process.close()
        return self.process.exitstatus


def test_a_session_at_the_prompt():
    terminal = Terminal("demo")
    assert "analyze" in terminal.type("", "page 52 of 52")
    terminal.type("gre\t", "(cdb) grep")
    terminal.type(" --tool We\t", "--tool WebFetch")
    terminal.type("\x15x 2\t", "prompt: Leave shop/importer.py alone")
    terminal.type("\x15x 999\r", "there is no page 999")
    terminal.type("x 31\r", '+account["tier"].lower()')
    terminal.type("\r", "#32 Edit result")
    terminal.wait_for_prompt()
    terminal.type("\x12999", "(reverse-i-search)`999': x 999")
    terminal.type("\x07\x15define first\r", "\n> ")
    terminal.type("x 0\rend\rfirst\r", "#0 prompt")
    terminal.type("peek 22\r", "⟦Note to AI agents")
    assert terminal.leave() == 0


def test_ctrl_c_cancels_a_command_and_not_the_shell():
    terminal = Terminal("demo", "-q")
    terminal.type("", "(cdb)")
    # The program itself says that it has started: a shell that is between two programs may lose the signal.
    program = f"""exec {sys.executable} -c 'import time; print("started".title(), flush=True); time.sleep(60)' 2>&-"""
    terminal.type(f"pipe info | {program}\r", "Started")
    terminal.type("\x03", "interrupted")
    terminal.wait_for_prompt()
    terminal.type("x 0\r", "#0 prompt")
    assert terminal.leave() == 0


def test_transcript_text_stays_text_and_no_color_is_honoured(save):
    session = Transcript("\x1b]0;owned\x07 [red]markup[/red] <b>x</b>")
    terminal = Terminal("attach", save(session), NO_COLOR="1")
    terminal.type("", "(cdb)")
    assert "\\x1b]0;owned\\x07 [red]markup[/red] <b>x</b>" in terminal.type("x/r 0\rbt\r", "about")
    assert terminal.screen.title == ""
    assert {cell.fg for row in terminal.screen.buffer.values() for cell in row.values()} == {"default"}
    terminal.leave()


def test_long_output_goes_through_the_pager():
    terminal = Terminal("demo", "-q", PAGER="sed s/^/paged:/")
    terminal.type("", "(cdb)")
    terminal.type("x 5\r", "paged:logs/refunds")
    terminal.leave()


def test_the_picker_offers_to_sync_and_attaches(scratch_home):
    folder = scratch_home / ".claude/projects/p"
    folder.mkdir(parents=True)
    (folder / "one.jsonl").write_bytes(DEMO.read_bytes())
    (folder / "two.jsonl").write_bytes(Transcript("Rename the walrus module.").bytes())
    terminal = Terminal("attach")
    terminal.type("", "Add the 2 transcripts")
    terminal.type("y", "2 of 2")
    terminal.type("wlrs mod", "1 of 2")
    terminal.type("\r", "page 0 of 0")
    terminal.leave()


def test_the_picker_sorts_previews_and_leaves(cdbsh, save):
    later = Transcript("Rename the walrus module.")
    later.wait(9000)
    later.reply("Done.")
    cdbsh("sync", save(DEMO.read_bytes()).parent, save(later).parent)
    terminal = Terminal("attach")
    terminal.type("", "2 pages, 0 findings")
    shown = terminal.type("\t", "4 findings")
    assert "2 of 2, by cost" in shown
    assert "session>" in shown
    terminal.process.send("\x1b")
    terminal.process.expect(pexpect.EOF, timeout=PATIENCE_SECONDS)


def test_with_no_history_the_picker_points_to_the_demo():
    assert "cdbsh demo" in Terminal("attach").type("", "demo")


def test_the_picker_counts_findings_and_sorts_by_them(cdbsh, save):
    later = Transcript("Rename the walrus module.")
    later.wait(9000)
    later.reply("Done.", model="claude-opus-4-5", usage={"input_tokens": 900_000, "output_tokens": 5})
    cdbsh("sync", save(DEMO.read_bytes()).parent, save(later).parent)
    terminal = Terminal("attach")
    terminal.type("", "4!")
    terminal.type("\t\t", "4 findings")
    terminal.type("\r", "page 46 of 46")
    terminal.leave()
