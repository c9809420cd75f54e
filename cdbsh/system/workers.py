"""Running jobs on all cores."""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from cdbsh.core.errors import CdbshError
from cdbsh.system import memory
from cdbsh.system.progress import progress

Chore = TypeVar("Chore")
Done = TypeVar("Done")

BYTES_PER_WORKER = 6 << 20  # less than this takes less time than a worker's start
BYTES_PER_JOB = 100 << 10  # take about as long to read as an image's files take to open or make
BATCH_BYTES = 12 << 20  # a sync writes a shard of the index for each batch, and a search opens them all
MOST_BATCHES = 64  # about; past that, batches grow
MOST_WORKERS = 60  # that Windows can wait for


def in_batches(
    work: Callable[[list[Chore]], list[Done]], jobs: Sequence[tuple[Chore, int]], description: str
) -> Iterator[Done]:
    """The outcomes of jobs, each of which is given with its size in bytes. `work` gets several at a time."""
    jobs = [(job, size + BYTES_PER_JOB) for job, size in jobs]
    total = sum(size for _, size in jobs)
    batches = _batches(jobs, total)
    with progress(description) as advance:
        for outcomes, size in in_parallel(partial(_sized, work), batches, total):
            yield from outcomes
            if len(batches) > 1:
                advance(size, total)


def _batches(jobs: Sequence[tuple[Chore, int]], total: int) -> list[tuple[list[Chore], int]]:
    """With their sizes. Of work for several cores the batches get smaller, so that all finish together."""
    largest = max(total // MOST_BATCHES, BATCH_BYTES)
    smallest = largest if total < 2 * BYTES_PER_WORKER else largest // 6
    shares = core_count() + 1
    batches: list[tuple[list[Chore], int]] = []
    left = total
    for job, size in sorted(jobs, key=lambda pair: -pair[1]):
        if batches and batches[-1][1] + size <= min(largest, max(left // shares, smallest)):
            some, so_far = batches[-1]
            some.append(job)
            batches[-1] = some, so_far + size
        else:
            batches.append(([job], size))
        left -= size
    return batches


def _sized(work: Callable[[list[Chore]], list[Done]], batch: tuple[list[Chore], int]) -> tuple[list[Done], int]:
    return work(batch[0]), batch[1]


def in_parallel(work: Callable[[Chore], Done], jobs: Sequence[Chore], total_bytes: int) -> Iterator[Done]:
    """The outcomes, as they are ready. Give the largest jobs first, so that no core is left with one at the end."""
    count = min(core_count(), len(jobs), total_bytes // BYTES_PER_WORKER, MOST_WORKERS)
    if count < 2:
        yield from map(work, jobs)
        return
    # These take longer to import than a sync with little to do takes in all.
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(count, get_context(_start_method()), initializer=_start_worker)
    try:
        for future in as_completed([pool.submit(work, job) for job in jobs]):
            yield future.result()
    except BrokenExecutor:
        raise CdbshError("a worker died, perhaps for lack of memory; run it again, and it will go on") from None
    finally:
        pool.shutdown(cancel_futures=True)


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_method() -> str:
    """A fork need import nothing again, but is safe only on Linux, and only while there is one thread."""
    from threading import active_count

    return "fork" if sys.platform == "linux" and active_count() == 1 else "spawn"


def _start_worker() -> None:
    import signal
    from threading import Thread

    gc.freeze()  # what a fork inherited, such as an open database, is the parent's to close
    memory.tune()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # an image is whole at every moment, so a worker may die at any
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
