"""`biomask exposure` and `biomask label`: predicted and observed tracks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
from Bio.SeqRecord import SeqRecord

from biomask.core.batches import Batch, batches_of, entry_of
from biomask.core.errors import BiomaskError, ParameterError, check_range, check_usage, warn
from biomask.core.files import PathLike, as_written_text, open_output
from biomask.core.molecule import Molecule, named_molecule
from biomask.io.source import Source
from biomask.io.table import MMCIF, PAIRED, PDB, formats_for, output_format
from biomask.pipeline.job import Inputs, Job, Progress, Target, with_shared_arguments
from biomask.pipeline.models import ModelLike, model_for
from biomask.pipeline.structures import measured, numeric_track, with_folders_opened, write_painted
from biomask.pipeline.summary import Summary
from biomask.prediction.model import Decode
from biomask.prediction.tracks import BURIED, DEFAULT_THRESHOLD, EXPOSURE, NO_LABEL
from biomask.records.observing import chain_records, redraw_observed
from biomask.records.predicting import predict_batches, proteins_only
from biomask.structure.burial import MeasuredChain
from biomask.structure.surroundings import Surroundings


@with_shared_arguments
def exposure(
    inputs: Inputs,
    output: PathLike | None = None,
    *,
    model: ModelLike = None,
    backbone: PathLike | None = None,
    threshold: float | None = None,
    decode: Decode | None = None,
    format: str | None = None,
    ids: bool = True,
    track: str = "rsa",
    as_deposited: bool = False,
    chains: str | Iterable[str] | None = None,
    ligands: bool = False,
    output_dir: PathLike | None = None,
    molecule: str | None = None,
    threads: int | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Predict proteins' tracks. For a structure, the TSV has the observed ones beside them.

    Args:
        format: "paired", "tsv", "summary", or for a structure "pdb" or "mmcif"; by default what
            the output's suffix says, or else the paired file.
        ids: In the paired file, put a header before each pair.

    Examples:
        >>> biomask.pipeline.exposure("data/prion.fasta", "prion.tsv").counts["buried"] > 0
        True
    """
    predictor, key = model_for(model, backbone, threshold), numeric_track(track).key
    surroundings = Surroundings.of(as_deposited, False, ligands, chains)
    with Job(
        "exposure",
        with_folders_opened(inputs),
        report,
        progress,
        model=predictor.description,
        decode=decode,
    ) as job:

        def predicted(batches: Iterable[Batch]) -> Iterator[SeqRecord]:
            for batch in predict_batches(proteins_only(batches), predictor, decode, threads):
                for record in batch.records:
                    redraw_observed(record, predictor.threshold)
                yield from _counted(job, batch.source, batch.records, EXPOSURE.key)

        def of_structure(source: Source, found: list[MeasuredChain]) -> Iterator[SeqRecord]:
            records = _observed(job, source, found, predictor.threshold)
            return predicted(batches_of(map(entry_of, records), Molecule.PROTEIN, source.name))

        def records(sources: Sequence[Source]) -> Iterator[SeqRecord]:
            for are_structures, group in groupby(
                sources, lambda source: source.format.is_structure
            ):
                if are_structures:
                    for pair in measured(list(group), surroundings, False, threads):
                        yield from of_structure(*pair)
                else:
                    kind = named_molecule(molecule)
                    yield from predicted(
                        x
                        for source in group
                        for x in source.batches(kind, Molecule.PROTEIN, with_records=True)
                    )

        for target in _targets(job, output, output_dir, format, predictor.files):
            if target.format.is_structure:
                check_usage(
                    (
                        not target.sources[0].format.is_structure,
                        f"only a structure can be written as {target.format.name}",
                    )
                )
                _paint(target, measured(target.sources, surroundings, False, 1), of_structure, key)
            else:
                _write(target, records(target.sources), ids)
    return job.summary


@with_shared_arguments
def label(
    inputs: Inputs,
    output: PathLike | None = None,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    format: str | None = None,
    ids: bool = False,
    track: str = "rsa",
    as_deposited: bool = False,
    chains: str | Iterable[str] | None = None,
    ligands: bool = False,
    alone: bool = False,
    keep_going: bool = False,
    output_dir: PathLike | None = None,
    threads: int | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Label residues from structures, in their biological assembly.

    Args:
        inputs: PDB or mmCIF files, or folders to search for them.
        format: "paired", "tsv", "summary", "pdb" or "mmcif"; by default what the output's suffix
            says, or else the paired file.
        ids: In the paired file, put a header before each pair.
        alone: Measure each chain by itself.
        keep_going: Warn of a file that cannot be labelled, and go on.

    Examples:
        >>> biomask.pipeline.label("data/1A7G.cif", "painted.cif").counts["chains in an assembly"]
        1
    """
    check_range("threshold", threshold, 0, 1)
    surroundings, key = (
        Surroundings.of(as_deposited, alone, ligands, chains),
        numeric_track(track).observed_key,
    )
    with Job(
        "label",
        with_folders_opened(inputs),
        report,
        progress,
        threshold=threshold,
        **vars(surroundings),
    ) as job:

        def of_structure(source: Source, found: list[MeasuredChain]) -> Iterator[SeqRecord]:
            records = _observed(job, source, found, threshold)
            return _counted(job, source.name, records, EXPOSURE.observed_key)

        def write(target: Target, found: Iterable[tuple[Source, list[MeasuredChain]]]) -> None:
            if target.format.is_structure:
                _paint(target, found, of_structure, key, keep_going and bool(output_dir))
            else:
                _write(target, (record for x in found for record in of_structure(*x)), ids)

        targets = _targets(job, output, output_dir, format, ())
        found = measured(job.sources, surroundings, keep_going, threads)
        if output_dir:
            target_of = {target.sources[0]: target for target in targets}
            for source, its_chains in found:
                write(target_of[source], [(source, its_chains)])
        else:
            write(targets[0], found)
    return job.summary


def _targets(
    job: Job,
    output: PathLike | None,
    output_dir: PathLike | None,
    name: str | None,
    also_read: Iterable[PathLike],
) -> list[Target]:
    format = output_format([*formats_for("write_tracks"), PDB, MMCIF], name, output, PAIRED)
    targets = job.targets(output, output_dir, lambda _: format)
    check_usage(
        (
            format.is_structure and len(targets[0].sources) > 1,
            "a structure file holds one input; use --output-dir",
        )
    )
    job.check((target.path for target in targets), also_read)
    return targets


def _observed(
    job: Job, source: Source, found: list[MeasuredChain], threshold: float
) -> list[SeqRecord]:
    for chain in found:
        setting = "in an assembly" if chain.setting.startswith("assembly") else chain.setting
        job.count(
            source.name,
            0,
            0,
            **{f"chains {setting}": 1, "unlabelled": int(np.isnan(chain.rsa).sum())},
        )
    return chain_records(found, source.name, threshold)


def _counted(job: Job, source: str, records: Sequence[SeqRecord], key: str) -> Iterator[SeqRecord]:
    labels = "".join(str(record.letter_annotations.get(key, "")) for record in records)
    gaps = labels.count(NO_LABEL) if key == EXPOSURE.key else 0  # only they have no prediction
    job.count(source, len(records), len(labels) - gaps, buried=labels.count(BURIED))
    return iter(records)


def _write(target: Target, records: Iterable[SeqRecord], ids: bool) -> None:
    assert target.format.write_tracks
    with open_output(target.path) as file, as_written_text(file) as text:
        target.format.write_tracks(
            records, text, **({"ids": ids} if target.format is PAIRED else {})
        )


def _paint(
    target: Target,
    found: Iterable[tuple[Source, list[MeasuredChain]]],
    records_of: Callable[[Source, list[MeasuredChain]], Iterator[SeqRecord]],
    key: str,
    keep_going: bool = False,
) -> None:
    for source, chains in found:
        try:
            with open_output(target.path) as file:
                write_painted(
                    source, chains, list(records_of(source, chains)), key, target.format, file
                )
        except BiomaskError as error:
            if not keep_going or isinstance(error, ParameterError):
                raise
            warn(str(error))
