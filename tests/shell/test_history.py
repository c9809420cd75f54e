import pytest

from cdbsh.core.verdict import MASK
from cdbsh.shell.history import gated_history
from tests.sessions import fake_secret, poisoned

SECRET = fake_secret()


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("grep walrus", "grep walrus"),
        (f"grep {SECRET}", f"grep {MASK}"),
        (f"ws where is API_SECRET={fake_secret(9)} set", f"ws where is API_SECRET={MASK} set"),
        ("mask two words", f"mask {MASK}"),
        ("bt\n  mas two words", f"bt\n  mas {MASK}"),
        ("pipe mask two words | cat", f"pipe mask {MASK}"),
    ],
)
def test_no_credential_is_kept(attach, scratch_home, typed, kept):
    history = gated_history(attach(poisoned(SECRET)))
    history.append_string(typed)
    assert history.get_strings() == list(history.load_history_strings()) == [kept]
    assert kept.split("\n")[-1] in (scratch_home / "state" / "history").read_text()


def test_what_was_masked_later_is_not_recalled(attach):
    debugger = attach(poisoned(SECRET))
    gated_history(debugger).append_string("grep walrus")
    debugger.ask("mask walrus")
    assert list(gated_history(debugger).load_history_strings()) == [f"grep {MASK}"]
