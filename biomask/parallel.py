"""Running work on threads while keeping its order and a bound on memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO, TypeVar

from biomask.errors import check_range

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """`threads`, or by default the number of cores that this process may use."""
    if threads is not None:
        check_range("threads", threads, 1, MOST_THREADS, whole=True)
        return threads
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
        return

    pending: deque[tuple[Item, list[Future[Result]]]] = deque()

    def finish_oldest() -> tuple[Item, list[Result]]:
        item, futures = pending.popleft()
        return item, [future.result() for future in futures]

    def tasks_behind_oldest() -> int:
        return sum(len(futures) or 1 for _, futures in list(pending)[1:])

    pool = pool_of(threads)
    try:
        for item in items:
            pending.append((item, [pool.submit(task) for task in tasks_of(item)]))
            while tasks_behind_oldest() >= 2 * threads:
                yield finish_oldest()
        while pending:
            yield finish_oldest()
    finally:
        pool.shutdown(cancel_futures=True)


def run_all(tasks: Sequence[Callable[[], Result]], threads: int | None) -> list[Result]:
    """The results of `tasks`, in order. A lone task starts no thread."""
    if len(tasks) == 1:
        return [tasks[0]()]
    [(_, results)] = run_in_order([tasks], list, threads)
    return results


@contextmanager
def writing_behind(file: IO[bytes]) -> Iterator[Callable[[bytes], None]]:
    """A `write` that compresses and stores one block while the caller prepares the next."""
    with ThreadPoolExecutor(1) as pool:
        last = pool.submit(int)

        def write(block: bytes) -> None:
            nonlocal last
            last.result()
            last = pool.submit(file.write, block)

        yield write
        last.result()
    file.flush()
