"""`biomask genbank`: records with the results as features."""

from collections.abc import Iterator
from functools import partial

from biomask.core.batches import Batch
from biomask.core.errors import check_usage, prefixing_errors, warn
from biomask.core.files import PathLike, as_written_text, open_output
from biomask.core.molecule import Molecule
from biomask.core.regions import Regions
from biomask.io.formats.genbank import write_record
from biomask.io.table import GENBANK
from biomask.masking.choosing import for_genome_and_proteins
from biomask.masking.masker import Masker
from biomask.masking.repeats import TandemRepeats
from biomask.masking.running import mask_batch, masker_from
from biomask.pipeline.job import Inputs, Job, Progress, with_shared_arguments
from biomask.pipeline.masks import Masking
from biomask.pipeline.models import ModelLike, model_for
from biomask.pipeline.summary import Summary
from biomask.prediction.model import Decode
from biomask.prediction.network import TrackNetwork
from biomask.records.annotations import LOW_COMPLEXITY
from biomask.records.cds import add_cds_features, for_proteins
from biomask.records.features import make_way_for_features
from biomask.records.stream import annotate_batches


@with_shared_arguments
def genbank(
    inputs: Inputs,
    output: PathLike | None = None,
    masker: Masker | None = None,
    *,
    exposure: bool = False,
    segments: bool = False,
    repeats: bool = False,
    cds: bool = False,
    model: ModelLike = None,
    backbone: PathLike | None = None,
    threshold: float | None = None,
    decode: Decode | None = None,
    keep_case: bool = False,
    output_dir: PathLike | None = None,
    molecule: str | None = None,
    threads: int | None = None,
    report: PathLike | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Write GenBank with the results as features. Other features stay, and our earlier ones go.

    Args:
        exposure: Add proteins' buried runs.
        segments: Add those, and their helices, strands, disorder and membrane segments.
        repeats: Add tandem repeats.
        cds: Analyse each CDS's protein too. A method applies to the kind of molecule that it
            suits, and the other kind gets its default.

    Examples:
        >>> biomask.pipeline.genbank("data/prion.fasta", "prion.gp", segments=True).records
        1
    """
    predicts = exposure or segments
    asked = model or backbone or decode or threshold is not None
    check_usage(
        (
            asked and not predicts,
            "--model, --backbone, --decode and --rsa-threshold need --exposure",
        )
    )
    masker = for_genome_and_proteins(masker_from(masker)) if cds else masker_from(masker)
    predictor = model_for(model, backbone, threshold) if predicts else None
    check_usage(
        (
            segments and not isinstance(predictor, TrackNetwork),
            "--segments needs a network that predicts them",
        )
    )
    add_for_proteins = partial(
        add_cds_features,
        masker=masker,
        exposure=predictor,
        segments=segments,
        decode=decode,
        threads=threads,
    )
    with Job(
        "genbank",
        inputs,
        report,
        progress,
        cds=cds,
        segments=segments,
        repeats=repeats,
        model=predictor and predictor.description,
        molecule=molecule,
    ) as job:
        masking = Masking(job, masker, molecule, threads, keep_case)
        targets = job.targets(output, output_dir, lambda _: GENBANK)
        job.check_targets(targets, (), [*masker.files, *(predictor.files if predictor else ())])
        if cds:
            masking.note_parameters(
                for_proteins(masker).suited_to(Molecule.PROTEIN), Molecule.PROTEIN
            )
        for target in targets:
            masks = masking.masks(target, with_records=True, keep_letterless=True)
            with open_output(target.path) as file, as_written_text(file) as text:
                for batch in annotate_batches(masks, predictor, decode, threads):
                    is_nucleotide = batch.molecule is Molecule.NUCLEOTIDE
                    if predicts and is_nucleotide and not cds and len(batch.sequences.letters):
                        warn("--exposure reaches a nucleotide's proteins only with --cds")
                    with prefixing_errors(batch.source):
                        for record, tracts in zip(
                            batch.records, _tracts(batch, repeats, threads), strict=True
                        ):
                            if LOW_COMPLEXITY not in record.letter_annotations:  # it has no letters
                                write_record(record, text)
                                continue
                            if cds and is_nucleotide:
                                add_for_proteins(record)
                            write_record(
                                record, text, make_way_for_features(record, segments, tracts)
                            )
    return job.summary


def _tracts(batch: Batch, is_wanted: bool, threads: int | None) -> Iterator[Regions | None]:
    if not is_wanted:
        return iter([None] * len(batch))
    return iter(mask_batch(batch, TandemRepeats(), threads).regions.by_sequence(len(batch)))
