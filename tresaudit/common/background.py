"""Work that fills the cores which the main work leaves idle."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from tresaudit.common import progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def offer(pool: Executor, work: Callable[..., Result], *arguments: object) -> Callable[[], Result]:
    """Returns a function that gives the result. It does the work itself if the pool has not yet begun it."""
    future = pool.submit(work, *arguments)
    return cache(lambda: work(*arguments) if future.cancel() else future.result())


@contextmanager
def in_background(
    label: str,
    work: Callable[[Item], object],
    items: Sequence[Item],
    threads: int,
    when_idle: Callable[[], object] = lambda: None,
) -> Iterator[None]:
    """Works on the items while the block runs. Then the caller joins in, until all are done."""
    pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(work, item) for item in items]
        idle = pool.submit(when_idle)
        yield
        with progress.task(label, len(items)) as report:
            for item, future in reversed(list(zip(items, futures, strict=True))):
                if future.cancel():
                    work(item)
                else:
                    future.result()
                report(sum(each.done() for each in futures))
        idle.result()
    finally:
        pool.shutdown(cancel_futures=True)
