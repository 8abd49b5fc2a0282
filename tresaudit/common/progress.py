"""Progress bars. They are off unless the command line turns them on, which it does only at a terminal."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_SECONDS_BEFORE_SHOWING = 1.0

is_wanted = False


@contextmanager
def task(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the amount done so far. Short work shows nothing."""
    if not is_wanted:
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    number, began = bar.add_task(description, total=total), time.monotonic()
    with ExitStack() as stack:

        def report(done: int) -> None:
            bar.update(number, completed=done)
            if not bar.live.is_started and time.monotonic() - began > _SECONDS_BEFORE_SHOWING:
                stack.enter_context(bar)

        yield report
