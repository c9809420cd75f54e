from tests.sessions import Transcript

APP = "/srv/app/app.py"


def relations(debugger, page):
    return {frame["page"]: frame["relation"] for frame in debugger.ask(f"why {page}")["frames"]}


def test_a_command_can_be_the_last_read_or_edit_of_a_file(attach):
    session = Transcript()
    session.run("cat > app.py <<'END'\none\nEND")
    session.run("sed -n 1,9p app.py", "one\n")
    session.edit(APP, "one", "two")
    found = relations(attach(session), 5)
    assert (found[1], found[4]) == ("the last edit of the file", "the last read of the file")


def test_an_edit_that_failed_is_not_the_last_edit(attach):
    session = Transcript()
    session.write(APP, "one\n")
    session.tool("Edit", {"file_path": APP, "old_string": "1", "new_string": "2"}, "No match.", error=True)
    session.edit(APP, "one", "two")
    found = relations(attach(session), 5)
    assert (found[1], found[3]) == ("the last edit of the file", "the last try at the file, which failed")


def test_a_read_that_was_answered_later_is_no_cause(attach):
    session = Transcript()
    read = session.call("Read", {"file_path": APP})
    session.edit(APP, "one", "two")
    session.result(read, "1\tone")
    assert max(relations(attach(session), 2)) == 2


def test_an_error_that_may_have_been_got_round_is_only_recent(attach):
    session = Transcript()
    session.run("rtk bun test", "Exit code 2\nno such subcommand", error=True)
    session.run("bun run test", "ok")
    session.run("bun run lint")
    debugger = attach(session)
    assert (relations(debugger, 3)[2], relations(debugger, 5)[2]) == ("the error being answered", "a recent error")
