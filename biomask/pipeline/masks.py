"""From a job's inputs to their masks: the steps that the masking jobs share."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from biomask.core.batches import Batch
from biomask.core.case import AnyBatch, with_case_judged
from biomask.core.errors import BiomaskError, ParameterError, check_usage, warn
from biomask.core.molecule import Molecule, named_molecule
from biomask.core.parallel import thread_count
from biomask.io.source import Source
from biomask.masking.applying import Style
from biomask.masking.masker import Masker
from biomask.masking.running import Mask, UnmatchedIds, mask_batches, masker_from
from biomask.pipeline.job import Job, Target
from biomask.pipeline.summary import Totals


class Masking:
    """Runs a masker for a job, and keeps its totals."""

    def __init__(
        self,
        job: Job,
        masker: Masker | None,
        molecule: str | None,
        threads: int | None,
        keep_case: bool = False,
        style: Style | None = None,
    ) -> None:
        self.job, self.masker, self.threads = job, masker_from(masker), thread_count(threads)
        self.molecule, self._style = named_molecule(molecule), style or Style()
        self._keep_case, self._unmatched = keep_case, UnmatchedIds(self.masker)
        check_usage(
            (keep_case and self._style.reset_case, "give --keep-case or --reset-case, not both")
        )
        job.summary.parameters |= {
            "method": self.masker.name,
            "min_length": self.masker.least_length,
        }

    def masks(self, target: Target, **reading: bool) -> Iterator[Mask[Batch]]:
        def read(source: Source) -> Iterator[Batch]:
            return source.batches(self.molecule, self.masker.only_for, **reading)

        masker = self.fitted(target.sources, read)
        batches = (
            x
            for source in target.sources
            for x in self.with_case_settled(source, read(source), target.is_in_place)
        )
        for mask in mask_batches(batches, masker, self.threads):
            self.count(mask)
            yield mask
            del mask  # a chromosome should go before the next is read
        self.finish(target.sources)

    def fitted(
        self, sources: Sequence[Source], read: Callable[[Source], Iterable[Batch]]
    ) -> Masker:
        """The masker, after a first pass if it needs one."""

        def fit(part: Masker) -> Masker:
            if not part.needs_fitting:
                return part
            for source in sources:
                source.make_rereadable()
            return part.fitted_to((batch for x in sources for batch in read(x)), self.threads)

        return self.masker.with_parts(fit)

    def with_case_settled(
        self, source: Source, batches: Iterable[AnyBatch], is_in_place: bool
    ) -> Iterator[AnyBatch]:
        style, reads_case = self._style, self.masker.reads_case
        if source.format.case_has_meaning and (style.soft or style.reset_case or reads_case):
            raise ParameterError(
                f"{source.name} is A3M, whose case marks insertions; --soft, --reset-case and "
                "--method case cannot be used on it"
            )
        if self._keep_case or not (reads_case or (style.soft and not style.reset_case)):
            yield from batches
            return
        for number, batch in enumerate(with_case_judged(batches)):
            if batch.is_lower_case and not number and not reads_case:
                if is_in_place:
                    raise BiomaskError(
                        f"{source.name} has no upper case, and would be replaced; give --keep-case "
                        "if all of it is masked, or --reset-case if none is"
                    )
                warn(
                    f"{source.name} has no upper case, so it counts as unmasked; --keep-case "
                    "keeps it masked"
                )
            yield batch
            del batch

    def count(self, mask: Mask[Any], **counts: int) -> None:
        batch, summary = mask.batch, self.job.summary
        self._unmatched.see(batch)
        letters = len(batch.sequences.letters) - len(batch.gaps.columns)

        def covered(regions: Any) -> int:
            return int(
                batch.lengths_of(
                    regions.merged() if "unit" in regions.attributes else regions
                ).sum()
            )

        for (name, part), regions in (
            zip(self.note_parameters(mask.masker, batch.molecule), mask.by_part, strict=True)
            if letters
            else ()
        ):
            summary.methods.setdefault(name, Totals()).add(len(batch), letters, covered(regions))
            if part.varies_by_record:
                summary.results.setdefault("by_record", {}).update(_own_parameters(part, batch))
        self.job.count(batch.source, len(batch), letters, covered(mask.regions), **counts)

    def note_parameters(self, suited: Masker, molecule: Molecule) -> list[tuple[str, Masker]]:
        """Returns the parts by their names in the summary, where no two are alike."""
        parameters, seen, named = self.job.summary.parameters, Counter[str](), []
        for part in suited.parts:
            seen[part.name] += 1
            name = f"{part.name} {seen[part.name]}" if seen[part.name] > 1 else part.name
            # A method's defaults may differ between the kinds of molecule in one run.
            if parameters.setdefault(name, part.parameters) != part.parameters:
                parameters[f"{name} ({molecule})"] = part.parameters
            named.append((name, part))
        return named

    def finish(self, sources: Sequence[Source]) -> None:
        """Before the last output is put in place, account for the region files' ids."""
        for source in sources:
            self.job.summary.inputs.setdefault(source.name, Totals())
        if self.job.sources[-1] in sources:
            self._unmatched.report()


def _own_parameters(part: Masker, batch: Batch) -> Iterator[tuple[str, dict[str, object]]]:
    """For the records that did not get what an empty one would."""
    usual = part.for_record(batch.sequences.letters[:0]).parameters
    for number in (batch.lengths >= part.shortest_own_record).nonzero()[0].tolist():
        own = part.for_record(batch.sequences.select(number, number + 1).letters).parameters
        if differing := {name: value for name, value in own.items() if value != usual[name]}:
            yield batch.ids[number], differing
