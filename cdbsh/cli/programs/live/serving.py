"""What `cdbsh gateway` and `cdbsh run` share."""

import json
import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

from cdbsh.core.errors import CdbshError
from cdbsh.framework.declare import Param
from cdbsh.framework.params import positive
from cdbsh.render.output import warn
from cdbsh.shell.dispatch import Shell

if TYPE_CHECKING:
    from cdbsh.live.gateway.metrics import RunSummary

WireBudget = Annotated[
    int | None, Param("TOKENS", "cut old results when a request grows past this size", parse=positive, short="b")
]


def need_the_extra() -> None:
    if not (find_spec("aiohttp") and find_spec("prometheus_client")):
        raise CdbshError("the gateway is an extra; in a clone, run `pip install '.[gateway]'`")


def report_closing(shell: Shell, summary: "RunSummary") -> None:
    """On stderr, since stdout is the agent's."""
    if shell.output.json:
        with suppress(OSError):
            sys.stderr.write(json.dumps(vars(summary)) + "\n")
            sys.stderr.flush()
    else:
        warn(str(summary))
