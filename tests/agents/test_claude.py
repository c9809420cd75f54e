import json

import pytest

from cdbsh.core.pages import MAIN
from tests.agents.comparing import call_of, check_calls, check_context, check_results, check_whole, compare, texts
from tests.agents.drivers.claude import ClaudeCode
from tests.agents.model.script import ApiError, Call, Delegate, Edit, Read, Run, Say, Summary, Write
from tests.agents.model.wire import OUTPUT_TOKENS

STREAM = ("--output-format", "stream-json", "--verbose")


@pytest.fixture
def claude(start):
    return start(ClaudeCode)


def work(claude):
    file = claude.file("a.txt", "one\ntwo\n")
    subagent = [Write(claude.project / "n.txt", "new\n"), Say("Made it.")]
    return [
        Read(file, thinking="Look first."),
        Edit(file, "two", "TWO", cached=1000),
        Run("echo broken; exit 3", fails=True),
        Delegate("Make the zebra file", subagent),
        Run("echo fine"),
        Say("All done."),
    ]


def test_a_session(claude, model, attach):
    model.play(*work(claude))
    claude.run("Shout the second line")
    debugger = attach(claude.transcript)
    image = debugger.image
    compare(image, model, claude.prompts)
    check_context(image, model.turns)
    assert [page.exit_code for page in image.pages if page.kind == "result" and page.action == "run"] == [3, 0]
    assert debugger.ask("file a.txt")["text"] == "one\nTWO\n"
    assert "/dev/null" in debugger.ask("diff n.txt")["patch"]


def test_the_notes_are_what_the_model_was_sent(claude, model, attach):
    claude.file("CLAUDE.md", "Keep the walnuts tidy.")
    output = json.dumps({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "Quince."}})
    claude.settings["hooks"] = {"PostToolUse": [{"hooks": [{"type": "command", "command": f"echo '{output}'"}]}]}
    model.play(Run("true"), Say("Done."))
    claude.run("Go")
    image, request = attach(claude.transcript).image, model.turns[-1].request
    notes = [page for page in image.pages if page.kind == "note" and not page.unseen]
    assert sorted(page.tool for page in notes if page.tool in ("system prompt", "tools")) == ["system prompt", "tools"]
    for words in ("Keep the walnuts tidy.", "Quince."):
        assert sum(words in image.text(page) for page in notes) == 1
    for page in notes:
        if page.tool not in ("system prompt", "tools"):
            inside_tags = image.text(page).removeprefix("<system-reminder>").partition("</system-reminder>")[0]
            assert request.holds(inside_tags.strip()), page.tool
    assert 0.85 < sum(page.size for page in notes) / len(json.dumps(request.body, ensure_ascii=False)) < 1


def test_a_stream(claude, model, attach, save):
    model.play(*work(claude))
    printed = claude.run("Shout the second line", *STREAM).stdout
    debugger = attach(save(printed.encode()))
    image = debugger.image
    check_whole(image)
    check_calls(image, model.turns)
    check_results(image, model.turns)
    assert (image.id, image.cwd) == (claude.transcript.stem, str(claude.project))
    assert debugger.ask("file a.txt")["text"] == "one\nTWO\n"
    assert sum(turn.output for turn in image.turns) == OUTPUT_TOKENS * len(model.turns)
    assert sum(turn.window for turn in image.turns) == sum(turn.input_tokens for turn in model.turns)
    assert sum(turn.usd for turn in image.turns) == pytest.approx(
        json.loads(printed.splitlines()[-1])["total_cost_usd"]
    )


def test_the_stream_of_a_resumed_session_counts_only_its_own_run(claude, model, attach, save):
    model.play(Run("true"), Say("First."), Say("Second."))
    claude.run("Go")
    image = attach(save(claude.run("Again", *STREAM, resume=True).stdout.encode())).image
    assert sum(turn.output for turn in image.turns) == OUTPUT_TOKENS


def test_a_compaction(claude, model, attach):
    file = claude.project / "a.txt"
    model.play(Write(file, "one\n"), Say("Written."), Summary("<summary>We wrote a file.</summary>"), Say("Welcome."))
    claude.run("Write it")
    claude.execute(*claude.command("/compact", resume=True))
    claude.run("Thank you", resume=True)
    debugger = attach(claude.transcript)
    compare(debugger.image, model, claude.prompts)
    (compaction,) = debugger.image.compactions
    assert "system prompt" in [debugger.image.pages[number].tool for number in compaction.kept]
    assert debugger.ask("file a.txt")["exact"]


def test_a_rewind(claude, model, attach):
    claude.settings["hooks"] = {"SessionStart": [{"hooks": [{"type": "command", "command": "echo started"}]}]}
    model.play(Say("Which queue?"), Say("So be it: walnut."), Say("So be it: quince."))
    claude.run("Pick a queue")
    records = map(json.loads, claude.transcript.read_text().splitlines())
    (asked,) = [record["uuid"] for record in records if record["type"] == "assistant"]
    claude.run("Use walnut", resume=True)
    claude.run("Use quince", "--resume-session-at", asked, resume=True)
    image = attach(claude.transcript).image
    compare(image, model, claude.prompts)
    check_context(image, model.turns)
    assert [image.text(page) for page in image.pages if page.rewound and page.kind == "prompt"] == ["Use walnut"]


def test_a_fork_shares_its_responses_with_its_base(claude, model, attach):
    model.play(Run("true"), Say("First."), Say("Second."))
    claude.run("Go")
    base = attach(claude.transcript).image
    base_id, shared = base.id, [turn.response_id for turn in base.turns]
    claude.run("Another way", "--fork-session", resume=True)
    fork = attach(claude.transcript).image
    compare(fork, model, claude.prompts)
    assert fork.id != base_id
    assert [turn.response_id for turn in fork.turns[:2]] == shared


def test_an_api_error(claude, model, attach, save):
    model.play(Run("true"))
    model.aside = ApiError("The walnut is cracked")  # however often it tries again
    printed = claude.run("Go", *STREAM, check=False).stdout
    for path in (claude.transcript, save(printed.encode())):
        image = attach(path).image
        check_whole(image)
        (error,) = [page for page in image.pages if page.error]
        assert "The walnut is cracked" in image.text(error)
        assert not texts(image, "reply")


def test_a_skill_is_a_prompt(claude, model, attach):
    claude.file(".claude/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships.\n---\nBuild, then upload.")
    model.play(Say("Shipped."))
    claude.run("/ship the walnut service")
    assert texts(attach(claude.transcript).image, "prompt", MAIN) == ["/ship the walnut service"]


def test_neither_a_rules_denial_nor_a_background_task_is_the_person(claude, model, attach):
    claude.settings["permissions"]["allow"].remove("Write")
    background = Call("Bash", {"command": "exit 4", "run_in_background": True})
    model.play(Write(claude.project / "a.txt", "one\n", fails=True), background, Run("sleep 1"), Say("Done."))
    claude.run("Go")
    image = attach(claude.transcript).image
    compare(image, model, claude.prompts)
    assert [page.flag for page in image.pages if page.flag] == ["blocked"]
    assert image.pages[call_of(image, model.turns[1]).partner].exit_code is None
