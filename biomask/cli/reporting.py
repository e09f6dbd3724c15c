"""Progress, summaries and warnings, all on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


def say(message: str) -> None:
    """Print one line, whatever the message holds."""
    line = " ".join(message.split())
    print("biomask:", "".join(x if x.isprintable() else "?" for x in line), file=sys.stderr)


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    say(f"warning: {message}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share(part: int, whole: int, noun: str) -> str:
    return f"{part:,} of {counted(whole, noun)} ({part / (whole or 1):.1%})"


class Report:
    """Running totals, shown as progress while a command works."""

    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet
        self.records = self.letters = self.marked = 0

    def add(self, records: int, letters: int, marked: int) -> None:
        self.records += records
        self.letters += letters
        self.marked += marked

    def finish(self, verb: str = "masked", noun: str = "letter", record: str = "record") -> None:
        totals = share(self.marked, self.letters, noun)
        self.note(f"{counted(self.records, record)}; {totals} {verb}")

    def note(self, message: str) -> None:
        if not self.quiet:
            say(message)

    def __rich__(self) -> str:
        return f"{counted(self.records, 'record')}, {counted(self.letters, 'letter')}"


@contextmanager
def reporting(quiet: bool, output: str | None) -> Iterator[Report]:
    """A report that, on a terminal, has a live line and announces compilation."""
    report = Report(quiet)
    with ExitStack() as stack:
        if not quiet and sys.stderr.isatty():
            from biomask.jit import on_first_compile

            on_first_compile(lambda: say("compiling for this machine, which happens only once"))
            if output not in (None, "-") or not sys.stdout.isatty():  # or it would garble results
                stack.enter_context(_live_line(report))
        yield report


@contextmanager
def logging_to_terminal(quiet: bool) -> Iterator[None]:
    """Show the library's log, which is where training reports."""
    log, handler = logging.getLogger("biomask"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("biomask: %(message)s"))
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def _live_line(report: Report) -> Any:
    from rich.console import Console
    from rich.progress import Progress, RenderableColumn, SpinnerColumn, TimeElapsedColumn

    progress = Progress(
        SpinnerColumn(),
        RenderableColumn(report),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    progress.add_task("", total=None)
    return progress
