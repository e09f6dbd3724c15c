"""Low-complexity annotations and masks for single records."""

import copy
from array import array

import numpy as np
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord

from biomask.masking.applying import hard_masked, soft_masked
from biomask.masking.entropy import centred_profile
from biomask.masking.intervals import Intervals, flags_of, runs_of
from biomask.masking.masker import Masker
from biomask.masking.selection import masker_for, maskers_from
from biomask.molecule import Molecule, lone_molecule
from biomask.records.annotations import (
    ENTROPY,
    LOW_COMPLEXITY,
    float_array,
    note_method,
    note_molecule,
)
from biomask.sequences import Bytes, Sequences, as_array, check_record, describe, letters_of


def annotate_complexity(
    record: SeqRecord,
    masker: Masker | None = None,
    *,
    molecule: str | None = None,
    threads: int | None = None,
) -> SeqRecord:
    """Set `letter_annotations["low_complexity"]` to 1 where masked, and return the record.

    The default masker is SEG for a protein and DUST for a nucleotide.
    """
    sequences, kind = _lone(record, molecule)
    _annotate(record, sequences, kind, masker, threads)
    return record


def annotate_entropy(
    record: SeqRecord, window: int = 12, *, molecule: str | None = None
) -> SeqRecord:
    """Set `letter_annotations["entropy"]` for the window centred on each letter, else NaN."""
    profile = centred_profile(check_record(record), window, molecule)
    record.letter_annotations[ENTROPY] = float_array(profile)
    note_method(record, ENTROPY, f"window={window}")
    return record


def soft_mask(
    record: SeqRecord,
    masker: Masker | None = None,
    *,
    reset_case: bool = False,
    molecule: str | None = None,
    threads: int | None = None,
) -> SeqRecord:
    """A new record with its low-complexity regions in lower case.

    With no masker, the record's own `low_complexity` is used if it has one. An existing soft mask
    stays unless `reset_case`; a record wholly in lower case is taken to have none.
    """
    result, sequences, _, intervals = _annotated_copy(record, masker, molecule, threads)
    masked = soft_masked(sequences, intervals, reset_case=reset_case, input_is_lower_case=True)
    return _with_letters(result, masked.letters)


def hard_mask(
    record: SeqRecord,
    masker: Masker | None = None,
    *,
    char: str | None = None,
    reset_case: bool = False,
    molecule: str | None = None,
    threads: int | None = None,
) -> SeqRecord:
    """As `soft_mask`, but replacing the letters with `char`: by default X, or N in nucleotides."""
    result, sequences, kind, intervals = _annotated_copy(record, masker, molecule, threads)
    masked = hard_masked(sequences, intervals, kind, char=char, reset_case=reset_case)
    return _with_letters(result, masked.letters)


def store_mask(record: SeqRecord, flags: Bytes, masker: Masker, molecule: Molecule) -> None:
    stored = array("B")
    stored.frombytes(flags.data)
    record.letter_annotations[LOW_COMPLEXITY] = stored
    note_method(record, LOW_COMPLEXITY, masker.description)
    note_molecule(record, molecule)


def stored_intervals(record: SeqRecord) -> Intervals:
    flags = np.asarray(record.letter_annotations[LOW_COMPLEXITY]) != 0
    return runs_of(flags, np.array((0, len(flags))))


def _lone(record: SeqRecord, molecule: str | None) -> tuple[Sequences, Molecule]:
    check_record(record)
    letters = as_array(letters_of(record))
    return Sequences.single(letters), lone_molecule(record, letters, molecule)


def _annotate(
    record: SeqRecord,
    sequences: Sequences,
    molecule: Molecule,
    masker: Masker | None,
    threads: int | None,
) -> Intervals:
    if not len(record) and masker is not None:  # an empty record suits any method
        molecule = masker.only_for or molecule
    masker = masker_for(maskers_from(masker), molecule, describe(record))
    intervals = masker.find(sequences, molecule, threads)
    store_mask(record, flags_of(intervals, sequences.offsets), masker, molecule)
    return intervals


def _annotated_copy(
    record: SeqRecord, masker: Masker | None, molecule: str | None, threads: int | None
) -> tuple[SeqRecord, Sequences, Molecule, Intervals]:
    sequences, kind = _lone(record, molecule)
    result = SeqRecord(
        record.seq,
        record.id,
        record.name,
        record.description,
        list(record.dbxrefs),
        list(record.features),
        dict(record.annotations),
        {key: copy.copy(values) for key, values in record.letter_annotations.items()},
    )
    if masker is None and LOW_COMPLEXITY in record.letter_annotations:
        return result, sequences, kind, stored_intervals(record)
    return result, sequences, kind, _annotate(result, sequences, kind, masker, threads)


def _with_letters(record: SeqRecord, letters: Bytes) -> SeqRecord:
    record.seq = (MutableSeq if isinstance(record.seq, MutableSeq) else Seq)(letters.tobytes())
    return record
