"""Every failure that a user can meet, with its JSON code and exit code."""


class CdbshError(Exception):
    """A command or its input failed. The message names the cause and what to do next, and holds no page text."""

    code = "failed"
    exit_code = 1


class UsageError(CdbshError):
    code = "usage"
    exit_code = 2


class NotASessionError(CdbshError):
    """The file is empty, holds no message, or is in no known format."""

    code = "not_a_session"

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause}. {advice}" if advice else cause)
        self.cause = cause
        self.advice = advice


class LimitError(CdbshError):
    code = "limit"


class PluginError(CdbshError):
    code = "plugin"


class SealedError(CdbshError):
    code = "sealed"
    exit_code = 3


class GateError(CdbshError):
    """A gate is missing or broken, so everything is refused."""

    code = "gate"
    exit_code = 3


class DamageError(CdbshError):
    code = "damaged"
    exit_code = 4


class FoundError(CdbshError):
    """`analyze --fail-on` found one of the kinds named."""

    code = "found"
    exit_code = 5
