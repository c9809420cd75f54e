"""Running jobs on all cores. This process is one of the workers, since starting another is not free."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from cdbsh.core import memory
from cdbsh.core.errors import CdbshError

Job = TypeVar("Job")
Done = TypeVar("Done")

BYTES_PER_WORKER = 12 << 20  # less than this takes less time than a worker's start
JOBS_IN_HAND = 3  # for each worker, so that it never waits while we are busy with a job of our own
MOST_WORKERS = 60  # that Windows can wait for


def in_parallel(work: Callable[[Job], Done], jobs: Sequence[Job], total_bytes: int) -> Iterator[Done]:
    """Give the largest jobs first: the workers start from that end, and we from the other."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores - 1, len(jobs) - 1, total_bytes // BYTES_PER_WORKER, MOST_WORKERS)
    if count < 1:
        yield from map(work, jobs)
        return
    from multiprocessing.connection import wait

    waiting = deque(jobs)
    with ExitStack() as stack:
        in_hand = {_start(work, stack): 0 for _ in range(count)}
        while waiting or any(in_hand.values()):
            for pipe in in_hand:
                while in_hand[pipe] < min(JOBS_IN_HAND, len(waiting)):
                    pipe.send(waiting.popleft())
                    in_hand[pipe] += 1
            ready = wait([pipe for pipe, some in in_hand.items() if some], 0 if waiting else None)
            for pipe in ready:
                in_hand[pipe] -= 1
                yield _receive(pipe)
            if waiting and not ready:
                yield work(waiting.pop())


def _start(work: Callable[[Any], Any], stack: ExitStack) -> Any:
    from multiprocessing import get_context

    context = get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(work, theirs), daemon=True)
    process.start()
    theirs.close()
    stack.callback(process.join)
    stack.callback(process.kill)  # an image is whole at every moment, so a worker may die at any
    return stack.enter_context(ours)


def _receive(pipe: Any) -> Any:
    try:
        outcome = pipe.recv()
    except (EOFError, OSError):
        raise CdbshError("a worker died, perhaps for lack of memory; run it again, and it will go on") from None
    if isinstance(outcome, CdbshError):
        raise outcome
    return outcome


def _serve(work: Callable[[Any], Any], pipe: Any) -> None:
    """Ends when the parent does, since its end of the pipe closes."""
    memory.tune()
    with suppress(EOFError, KeyboardInterrupt, OSError):
        while True:
            job = pipe.recv()
            try:
                pipe.send(work(job))
            except CdbshError as error:
                pipe.send(error)
