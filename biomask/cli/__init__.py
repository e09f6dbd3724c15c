"""The `biomask` command. The library is imported only when a subcommand runs."""

import atexit
import gc
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, NoReturn

import typer

from biomask.cli import protein_commands, sequence_commands
from biomask.cli.reporting import say, show_warning
from biomask.core.errors import BiomaskError, ParameterError
from biomask.version import __version__

BAD_DATA, BAD_USAGE = 1, 2


def build_app() -> typer.Typer:
    # Plain help text: rich alone takes longer to import than the rest of `--help`.
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_biomask)
    for command in (*sequence_commands.commands(), *protein_commands.commands()):
        app.command()(command.for_typer())
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"biomask {__version__}")
        raise typer.Exit


def _biomask(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Mask low-complexity regions in DNA and protein, and predict proteins' structural features."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit: 0 done, 1 bad data or I/O, 2 bad usage, 130 interrupted."""
    # Exiting by exception lets unfinished output files be removed.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115  # libraries expect one
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # unused, and its idle threads spin
    # Looking for cycles among numba's objects, as they load and at exit, slows a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    with warnings.catch_warnings(), _errors_as_exit_status():
        warnings.showwarning = show_warning
        build_app()(arguments, prog_name="biomask")


@contextmanager
def _errors_as_exit_status() -> Iterator[None]:
    try:
        yield
    except ParameterError as error:
        _fail(str(error), BAD_USAGE)
    except BiomaskError as error:
        _fail(str(error), BAD_DATA)
    except OSError as error:
        _fail(f"{error.filename or 'input or output'}: {error.strerror or error}", BAD_DATA)
    except MemoryError:
        _fail("out of memory", BAD_DATA)


def _fail(message: str, status: int) -> NoReturn:
    say(f"error: {message}")
    sys.exit(status)
