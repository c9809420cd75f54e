"""Running jobs on all cores. This process is one of the workers, since starting another is not free."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Job = TypeVar("Job")
Done = TypeVar("Done")

BYTES_PER_WORKER = 12 << 20  # less than this takes less time than a worker's start
JOBS_IN_HAND = 3  # for each worker, so that it never waits while we are busy with a job of our own


def in_parallel(work: Callable[[Job], Done], jobs: Sequence[Job], total_bytes: int) -> Iterator[Done]:
    """Give the largest jobs first: the workers start from that end, and we from the other."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    helpers = min(cores - 1, len(jobs) - 1, total_bytes // BYTES_PER_WORKER, 60)
    if helpers < 1:
        yield from map(work, jobs)
        return
    import multiprocessing
    from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait

    waiting = deque(jobs)
    given: set[Future[Done]] = set()
    with ProcessPoolExecutor(helpers, multiprocessing.get_context("spawn"), _start_worker) as pool:
        while waiting or given:
            while waiting and len(given) < helpers * JOBS_IN_HAND:
                given.add(pool.submit(work, waiting.popleft()))
            done, given = wait(given, 0 if waiting else None, FIRST_COMPLETED)
            yield from (future.result() for future in done)
            if waiting and not done:
                yield work(waiting.pop())


def _start_worker() -> None:
    import gc
    import multiprocessing
    import signal
    import threading

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(100_000)
    signal.signal(signal.SIGINT, lambda *_: os._exit(1))
    threading.Thread(target=follow_parent, daemon=True).start()
