import pytest


@pytest.fixture
def ask(cdbsh):
    return lambda *arguments: cdbsh(arguments[0], "--json", *arguments[1:]).answers[0]


@pytest.fixture
def logs(tmp_path):
    (tmp_path / "logs").mkdir()
    return tmp_path / "logs"


@pytest.fixture
def synced(ask, logs):
    """Syncs `logs`, and gives the listed sessions."""

    def sessions():
        assert ask("sync", logs)["failed"] == []
        return ask("sessions")["sessions"]

    return sessions


@pytest.fixture
def hits(ask):
    return lambda text: len(ask("search", "-F", text)["slices"])


@pytest.fixture
def restored(cdbsh, tmp_path_factory):
    def contents(session):
        out = tmp_path_factory.mktemp("restored")
        assert cdbsh("restore", session, "-o", out, "--include-sealed").returncode == 0
        return [file.read_bytes() for file in out.rglob("*") if file.is_file()]

    return contents
