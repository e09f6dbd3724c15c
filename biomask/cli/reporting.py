"""Progress, summaries and warnings, all on standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from biomask.pipeline.summary import Summary


def say(message: str) -> None:
    """Print one line, whatever the message holds."""
    line = "".join(x if x.isprintable() else "?" for x in " ".join(message.split()))
    with suppress(OSError):
        print("biomask:", line, file=sys.stderr)


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"warning: {message}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share(part: int, whole: int, noun: str) -> str:
    return f"{part:,} of {counted(whole, noun)} ({part / (whole or 1):.1%})"


def totals(
    summary: Summary, verb: str = "masked", noun: str = "letter", record: str = "record"
) -> str:
    return (
        f"{counted(summary.records, record)}; {share(summary.masked, summary.letters, noun)} {verb}"
    )


@contextmanager
def progress_display(quiet: bool, output: str | None) -> Iterator[Callable[[Summary], None] | None]:
    """Show the library's log and, on a terminal, a live line and a notice of compilation."""
    with ExitStack() as stack:
        stack.enter_context(_logging_to_terminal(quiet))
        show = None
        if not quiet and sys.stderr.isatty():
            from biomask.core.jit import on_first_compile

            on_first_compile(lambda: say("compiling for this machine, which happens only once"))
            if output not in (None, "-") or not (
                sys.stdout and sys.stdout.isatty()
            ):  # or it would garble results
                show = stack.enter_context(_live_line())
        yield show


@contextmanager
def _logging_to_terminal(quiet: bool) -> Iterator[None]:
    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            say(record.getMessage())

    log, handler = logging.getLogger("biomask"), Handler()
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


@contextmanager
def _live_line() -> Iterator[Callable[[Summary], None]]:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as line:
        task = line.add_task("", total=None)
        yield lambda x: line.update(
            task, description=f"{counted(x.records, 'record')}, {counted(x.letters, 'letter')}"
        )
