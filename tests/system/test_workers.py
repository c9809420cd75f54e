import os
import threading

import pytest

from cdbsh.core.errors import CdbshError
from cdbsh.system import workers


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(workers, "core_count", lambda: 2)


def with_process(numbers):
    return [(number, os.getpid()) for number in numbers]


def die(_numbers):
    os._exit(1)


def jobs(count):
    return [(number, workers.BYTES_PER_WORKER // 10) for number in range(count)]


@pytest.mark.parametrize(("count", "is_done_here"), [(10, True), (100, False)])
def test_every_job_is_done_once(count, is_done_here):
    numbers, processes = zip(*workers.in_batches(with_process, jobs(count), ""), strict=True)
    assert sorted(numbers) == list(range(count))
    assert (os.getpid() in processes) == is_done_here


def test_a_process_with_threads_is_never_forked():
    done = threading.Event()
    other = threading.Thread(target=done.wait)
    other.start()
    method = workers._start_method()
    done.set()
    other.join()
    assert method == "spawn"


def test_a_dead_worker_is_reported():
    with pytest.raises(CdbshError, match="a worker died"):
        list(workers.in_batches(die, jobs(100), ""))
