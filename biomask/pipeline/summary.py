"""What a job did, as Python values and as JSON."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from biomask.version import __version__


@dataclass
class Totals:
    """How much was read and masked.

    Attributes:
        records: Sequences, reads or chains.
        letters: In them, not counting an alignment's gaps.
        masked: The letters in this run's regions. A mask that the input had does not count.
        counts: Whatever else the job counts, such as "dropped" or "buried".

    Examples:
        >>> biomask.pipeline.fasta("data/prion.fasta", "masked.fasta").methods["seg"].masked
        98
    """

    records: int = 0
    letters: int = 0
    masked: int = 0
    counts: Counter[str] = field(default_factory=Counter)

    def add(self, records: int, letters: int, masked: int = 0, **counts: int) -> None:
        self.records += records
        self.letters += letters
        self.masked += masked
        self.counts.update(counts)

    def as_dict(self) -> dict[str, Any]:
        return {
            "records": self.records,
            "letters": self.letters,
            "masked": self.masked,
            **self.counts,
        }


@dataclass
class Summary(Totals):
    """The `Totals` of a whole job, and of its parts.

    Attributes:
        command: The job's name.
        version: biomask's.
        parameters: Its options, and under each method's name all that method's parameters.
        inputs: The totals for each input.
        methods: The totals for each method and region file, before they were joined.
        results: Anything else, such as a model's scores, or the GC share that each record got.

    Examples:
        >>> summary = biomask.pipeline.regions("data/prion.fasta", "prion.bed")
        >>> summary.records, summary.letters, summary.masked, summary.parameters["seg"]["window"]
        (1, 253, 98, 12)
    """

    command: str = ""
    version: str = __version__
    parameters: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, Totals] = field(default_factory=dict)
    methods: dict[str, Totals] = field(default_factory=dict)
    results: dict[str, Any] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        """As JSON values."""
        return {
            "command": self.command,
            "version": self.version,
            "parameters": self.parameters,
            **super().as_dict(),
            "inputs": {name: totals.as_dict() for name, totals in self.inputs.items()},
            "methods": {name: totals.as_dict() for name, totals in self.methods.items()},
            **self.results,
        }

    def to_json(self) -> str:
        """The report that `--report` writes: `as_dict`, and the keys by which MultiQC shows it."""
        names = Counter(Path(name).name for name in self.inputs)
        rows = {
            Path(name).name if names[Path(name).name] == 1 else name: totals.as_dict()
            | {"percent masked": 100 * totals.masked / (totals.letters or 1)}
            for name, totals in self.inputs.items()
        }
        section = {"id": f"biomask_{self.command}", "section_name": f"biomask {self.command}"}
        table = {
            "plot_type": "table",
            "pconfig": {"id": f"biomask_{self.command}_table"},
            "data": rows,
        }
        return json.dumps(self.as_dict() | section | table, indent=2, default=str) + "\n"
