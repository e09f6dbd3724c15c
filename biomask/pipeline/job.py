"""What every job shares: its inputs, the checks on its outputs, its totals and its report."""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple, Self, TypeAlias, TypeVar

from biomask.core.compression import split_name
from biomask.core.errors import BiomaskError, ParameterError, check_usage
from biomask.core.files import STANDARD_STREAM, PathLike, encode, is_stream, open_output
from biomask.core.overwriting import check_apart, replaces
from biomask.io.source import Source
from biomask.io.table import JSON, Format, known_suffixes
from biomask.pipeline.summary import Summary, Totals

Inputs: TypeAlias = PathLike | Iterable[PathLike]
Progress: TypeAlias = Callable[[Summary], object]
Function = TypeVar("Function", bound=Callable[..., Summary])

_SHARED_ARGUMENTS = {
    "inputs": 'One path or many, compressed or not; "-" is standard input.',
    "output": "A path, compressed by its suffix; by default standard output.",
    "output_dir": "Instead of `output`, a folder to hold an output for each input.",
    "masker": "By default SEG for a protein and DUST for a nucleotide.",
    "soft": "Mask in lower case.",
    "char": "The letter for a hard mask; by default X, or N in nucleotides.",
    "reset_case": "Drop any soft mask in the input.",
    "keep_case": "Take lower case as a mask even in an input that has no upper case.",
    "molecule": '"dna" or "protein", if the usual judgement is wrong.',
    "model": 'A model, a packaged model\'s name or a model file; by default "neural".',
    "backbone": "A folder to read ESM-2 from, instead of huggingface.co.",
    "threshold": "The RSA, from 0 to 1, below which a residue is buried.",
    "decode": 'For the HMM, "viterbi" (the default) or "posterior".',
    "track": "The numeric track for a structure's B-factor column.",
    "as_deposited": "Measure a structure's coordinates, and not its biological assembly.",
    "chains": 'Keep only these chains of a structure, such as "A,B".',
    "ligands": "Let ligands and ions cover residues.",
    "threads": "By default all usable cores. Results never depend on it.",
    "report": "Also write the summary here, as JSON.",
    "progress": "Called with the summary so far, after each batch.",
}


def with_shared_arguments(job: Function) -> Function:
    """Complete a job's docstring with the arguments that mean the same in all of them."""
    text = inspect.cleandoc(job.__doc__ or "")
    names = [
        x
        for x in inspect.signature(job).parameters
        if x in _SHARED_ARGUMENTS and f"\n    {x}:" not in text
    ]
    shared = "".join(f"    {name}: {_SHARED_ARGUMENTS[name]}\n" for name in names)
    job.__doc__ = text.replace("\nExamples:", f"{shared}\nReturns:\n    The totals.\n\nExamples:")
    return job


class Target(NamedTuple):
    """An output, and what goes into it."""

    sources: Sequence[Source]
    path: PathLike
    format: Format

    @property
    def is_in_place(self) -> bool:
        return replaces(self.sources[0].path, self.path)


class Job:
    """As a context, it closes the inputs, and writes the report if all went well."""

    def __init__(
        self,
        command: str,
        inputs: Inputs,
        report: PathLike | None,
        progress: Progress | None,
        **parameters: Any,
    ) -> None:
        paths = [inputs] if isinstance(inputs, (str, os.PathLike)) else list(inputs)
        check_usage(
            (not paths, "there are no inputs"),
            (paths.count(STANDARD_STREAM) > 1, "standard input can be read only once"),
        )
        JSON.check_name(report)
        self.summary = Summary(
            command=command, parameters={k: v for k, v in parameters.items() if v is not None}
        )
        self._report, self._progress, self._open = report, progress, ExitStack()
        self._report_file: IO[bytes] | None = None
        self._outputs: list[PathLike] = []
        self._folder: Path | None = None
        self.sources = [self.source(path) for path in paths]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, trace: Any) -> None:
        if error is None and self._report_file:
            with self._open:
                self._report_file.write(encode(self.summary.to_json()))
            return
        self._open.__exit__(kind, error, trace)
        if isinstance(error, BrokenPipeError) and len(self._outputs) > 1:
            raise BiomaskError("a pipe closed early, so no other output was written") from None

    def source(self, path: PathLike) -> Source:
        source = Source(path)
        self._open.callback(source.close)
        return source

    def targets(
        self,
        output: PathLike | None,
        output_dir: PathLike | None,
        format_for: Callable[[Source], Format],
    ) -> list[Target]:
        """One for all the inputs, or in `output_dir` one for each."""
        if not output_dir:
            format = format_for(self.sources[0])
            format.check_name(output)
            return [Target(self.sources, output or STANDARD_STREAM, format)]
        check_usage(
            (output, "give -o or --output-dir, not both"),
            (
                any(is_stream(x.path) for x in self.sources),
                "--output-dir needs named files, not a pipe",
            ),
        )
        targets: dict[str, Target] = {}
        for source in self.sources:
            format, (stem, suffix, compression) = format_for(source), split_name(source.name)
            stem += suffix * (suffix not in known_suffixes())  # such as an accession's version
            name = (
                stem + (suffix if suffix in format.suffixes else format.suffixes[0]) + compression
            )
            if other := targets.get(name.lower()):  # some disks ignore case
                raise ParameterError(
                    f"{other.sources[0].name} and {source.name} would both become {name}"
                )
            targets[name.lower()] = Target([source], Path(output_dir, name), format)
        self._folder = Path(output_dir)
        return list(targets.values())

    def check(
        self,
        outputs: Iterable[PathLike | None],
        also_read: Iterable[PathLike] = (),
        in_place: Iterable[tuple[PathLike, PathLike | None]] = (),
    ) -> None:
        """Refuse any output that would replace an input or another, before anything is written."""
        self._outputs = list(filter(None, [*outputs, self._report]))
        check_apart(self._outputs, [*(x.path for x in self.sources), *also_read], in_place)
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
        if self._report:
            self._report_file = self._open.enter_context(open_output(self._report))

    def check_targets(
        self,
        targets: Sequence[Target],
        others: Iterable[PathLike | None] = (),
        also_read: Iterable[PathLike] = (),
    ) -> None:
        """As `check`. A lone input may be replaced by its own format, which loses nothing."""
        [source, *more], path, format = targets[0]
        is_like = (
            not self._folder and not more and targets[0].is_in_place and source.format is format
        )
        self.check(
            [*(x.path for x in targets), *others], also_read, [(source.path, path)] * is_like
        )

    def count(
        self, source: str, records: int, letters: int, masked: int = 0, **counts: int
    ) -> None:
        self.summary.add(records, letters, masked, **counts)
        self.summary.inputs.setdefault(source, Totals()).add(records, letters, masked, **counts)
        if self._progress:
            self._progress(self.summary)
