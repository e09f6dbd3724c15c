"""Turning a function and a table of options into a typer command."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from biomask.cli.options import SHARED, input_paths
from biomask.cli.reporting import progress_display, say


@dataclass(frozen=True)
class Command:
    """`run` gets the options that were given, makes one library call, and returns what to say."""

    run: Callable[..., str]
    options: dict[str, Any]

    def for_typer(self) -> Callable[..., None]:
        def invoke(quiet: bool, inputs: list[str] | None, **values: Any) -> None:
            given = {name: value for name, value in values.items() if value not in (None, [])}
            # A reader such as `head` has what it wants, so a closed pipe is no failure.
            with suppress(BrokenPipeError):
                with progress_display(quiet, values["output"]) as progress:
                    message = self.run(inputs=input_paths(inputs), progress=progress, **given)
                for line in message.splitlines() * (not quiet):
                    say(line)

        options = {**shared("inputs output"), **self.options, **shared("report quiet")}
        parameters = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=False if get_args(option)[0] is bool else None,
                annotation=option,
            )
            for name, option in options.items()
        ]
        vars(invoke).update(__signature__=inspect.Signature(parameters))
        invoke.__name__, invoke.__doc__, invoke.__annotations__ = (
            self.run.__name__,
            self.run.__doc__,
            options,
        )
        return invoke


def shared(names: str) -> dict[str, Any]:
    return {name: SHARED[name] for name in names.split()}
