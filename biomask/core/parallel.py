"""Running work on threads while keeping its order and a bound on memory."""

import functools
import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

from biomask.core.errors import check_range

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 1024
# Where a container's CPU quota shows, under each version of Linux's control groups.
_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def thread_count(threads: int | None) -> int:
    """`threads`, but no more than the usable cores: the rest would only hold memory."""
    if threads is None:
        return _usable_cores()
    check_range("threads", threads, 1, MOST_THREADS, whole=True)
    return min(threads, _usable_cores())


@functools.cache
def _usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for files in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = map(int, " ".join((_CGROUP / x).read_text() for x in files).split())
            if quota > 0:
                cores = min(cores or 1, math.ceil(quota / period))
    return cores or 1


def run_in_order(
    items: Iterable[Item],
    tasks_of: Callable[[Item], Sequence[Callable[[], Result]]],
    threads: int | None,
    pool_of: Callable[[int], Executor] = ThreadPoolExecutor,
) -> Iterator[tuple[Item, list[Result]]]:
    """Yield each item with its tasks' results, reading ahead only to keep the workers busy."""
    threads = thread_count(threads)
    if threads == 1:
        for item in items:
            yield item, [task() for task in tasks_of(item)]
            del item  # a chromosome should go before the next is read
        return

    pending: deque[tuple[Item, list[Future[Result]]]] = deque()

    def finish_oldest() -> tuple[Item, list[Result]]:
        results = [future.result() for future in pending[0][1]]
        return pending.popleft()[0], results

    def tasks_behind_oldest() -> int:
        return sum(len(futures) or 1 for _, futures in list(pending)[1:])

    pool = pool_of(threads)
    try:
        for item in items:
            pending.append((item, [pool.submit(task) for task in tasks_of(item)]))
            del item
            while tasks_behind_oldest() >= 2 * threads:
                yield finish_oldest()
        while pending:
            yield finish_oldest()
    finally:
        for _, futures in pending:
            for future in futures:
                future.cancel()
        pool.shutdown()


def run_all(tasks: Sequence[Callable[[], Result]], threads: int | None) -> list[Result]:
    """The results of `tasks`, in order. A lone task starts no thread."""
    if len(tasks) < 2:
        return [task() for task in tasks]
    [(_, results)] = run_in_order([tasks], list, threads)
    return results


@contextmanager
def writing_behind(file: IO[bytes]) -> Iterator[Callable[[Any], None]]:
    """A `write` that compresses and stores one block while the caller prepares the next."""
    writes: deque[Future[int]] = deque()
    with ThreadPoolExecutor(1) as pool:

        def write(block: Any) -> None:
            writes.append(pool.submit(file.write, block))
            if len(writes) > 2:
                writes.popleft().result()

        yield write
        for unfinished in writes:
            unfinished.result()
