"""The one error boundary, which lets the shell outlive any failure."""

import os
from collections.abc import Callable

from cdbsh.core.errors import CdbshError, LimitError
from cdbsh.render.answers import Answer, Result
from cdbsh.system import files


def attempt(action: Callable[[], Result | None]) -> tuple[Result | None, CdbshError | None]:
    try:
        result = action()
    except BrokenPipeError:
        raise
    except CdbshError as error:
        return None, error
    except OSError as error:
        return None, CdbshError(files.explain(error))
    except MemoryError:
        return None, LimitError("out of memory; close other programs, or ask for less")
    except Exception as error:
        return None, _internal(error)
    return result, result.failure if isinstance(result, Answer) else None


class InternalError(CdbshError):
    code = "internal"


def _internal(error: Exception) -> InternalError:
    """Says where, but not what: an exception's message might quote a sealed page."""
    from traceback import extract_tb  # slow to import

    frames = [f"{frame.filename.rpartition(os.sep)[2]}:{frame.lineno}" for frame in extract_tb(error.__traceback__)]
    return InternalError(f"internal error: {type(error).__name__} at {' < '.join(frames[:-5:-1])}; please report it")
