"""Labelled records from structures."""

import os
from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from biomask.core.compression import split_name
from biomask.core.errors import check_range, warn
from biomask.core.files import PathLike, display_name
from biomask.core.sequences import as_array, letters_of
from biomask.prediction.chains import ROUNDING
from biomask.prediction.tracks import DEFAULT_THRESHOLD, EXPOSURE, RSA, TRACKS
from biomask.records.annotations import CHAIN, NUMBER, POSITION, SEGMENT, note_method
from biomask.structure.burial import MeasuredChain, measure, measure_file
from biomask.structure.reading import entry_of
from biomask.structure.surroundings import Surroundings


def label(
    structure: PathLike | Any,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    as_deposited: bool = False,
    chains: str | Iterable[str] | None = None,
    ligands: bool = False,
    alone: bool = False,
) -> list[SeqRecord]:
    """Measure each residue's relative solvent accessibility (RSA).

    Areas are Shrake and Rupley's (1973, J Mol Biol 79:351), over the largest for the amino acid
    (Tien et al. 2013, PLoS ONE 8:e80635).

    Args:
        structure: A PDB or mmCIF file, or a Bio.PDB structure, which has no assemblies.
        threshold: The RSA, from 0 to 1, below which a residue is buried.
        as_deposited: Measure the coordinates in the file, and not the biological assembly.
        chains: Keep only these, such as "A,B". The others cover nothing.
        ligands: Let ligands and ions cover residues. Water never does.
        alone: Measure each chain by itself.

    Returns:
        A record for each protein chain, with `annotations["chain"]` and the letter annotations
        `observed_rsa`, `observed_exposure`, `segment`, `position` and `number`. A residue without
        its whole side chain, or a non-standard one, has NaN and `?`.

    Examples:
        >>> [chain] = biomask.label("data/1A7G.cif")
        >>> chain.annotations["chain"], chain.letter_annotations["number"][0]
        ('E', '291')
    """
    check_range("threshold", threshold, 0, 1)
    surroundings = Surroundings.of(as_deposited, alone, ligands, chains)
    if isinstance(structure, (str, os.PathLike)):
        name = display_name(structure)
        return chain_records(measure_file(structure, name, surroundings), name, threshold)
    measured = measure(entry_of(structure), surroundings)
    return chain_records(measured, f"{structure.get_full_id()[0]}.pdb", threshold)


def redraw_observed(record: SeqRecord, threshold: float) -> None:
    """Observed labels at a prediction's threshold, so that the two can be compared."""
    annotations = record.letter_annotations
    if RSA.observed_key in annotations and EXPOSURE.observed_key in annotations:
        rsa, labels = (x.values(annotations[x.observed_key]) for x in (RSA, EXPOSURE))
        is_decided = abs(rsa - threshold) > ROUNDING
        annotations[EXPOSURE.observed_key] = EXPOSURE.stored(
            np.where(is_decided, rsa < threshold, labels)
        )


def in_full_sequence(record: SeqRecord) -> SeqRecord:
    """A copy in which each residue is at its `position`, with gaps for the missing ones."""
    annotations = record.letter_annotations
    if POSITION not in annotations or not len(record):
        return record
    places = np.asarray(annotations[POSITION], np.int64) - 1
    letters = np.full(places.max() + 1, ord("-"), np.uint8)
    letters[places] = as_array(letters_of(record))
    full = SeqRecord(Seq(letters.tobytes()), record.id, record.name, record.description)
    full.annotations = record.annotations
    for track in TRACKS.values():
        for key in annotations.keys() & {track.key, track.observed_key}:
            values = np.full(len(letters), np.nan, np.float32)
            values[places] = track.values(annotations[key])
            full.letter_annotations[key] = track.stored(values)
    return full


def chain_records(chains: list[MeasuredChain], file_name: str, threshold: float) -> list[SeqRecord]:
    records = []
    for chain in chains:
        name = "_".join([*split_name(file_name)[0].split(), *chain.name.split()])
        annotations: dict[str, Any] = {"molecule_type": "protein", CHAIN: chain.places[0][0]}
        record = SeqRecord(Seq(chain.letters), name, name, "", annotations=annotations)
        record.letter_annotations = {
            EXPOSURE.observed_key: EXPOSURE.stored((chain.rsa < threshold) + 0 * chain.rsa),
            RSA.observed_key: RSA.stored(chain.rsa),
            SEGMENT: array("I", np.logical_not(chain.follows_previous).cumsum().tolist()),
            POSITION: array("I", chain.positions),
            NUMBER: [number for _, number, _ in chain.places],
        }
        method = f"shrake-rupley threshold={threshold} {chain.setting}"
        note_method(record, EXPOSURE.observed_key, method)
        if np.isnan(chain.rsa).all() and chain.letters.strip("X"):
            warn(f"{name} lacks most of its side chains, so none of its residues has an RSA")
        records.append(record)
    return records
