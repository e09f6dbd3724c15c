"""Low-complexity annotations and masks for single records."""

import copy
from array import array

import numpy as np
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord

from biomask.core.batches import Batch
from biomask.core.case import is_lower_case
from biomask.core.errors import warn
from biomask.core.regions import Regions
from biomask.core.sequences import SequenceLike, as_array, check_record, describe, letters_of
from biomask.masking.applying import Style
from biomask.masking.masker import Masker
from biomask.masking.profiles import centred_profile
from biomask.masking.repeats import TandemRepeats
from biomask.masking.running import mask_alone
from biomask.records.annotations import (
    ENTROPY,
    LOW_COMPLEXITY,
    note_method,
)
from biomask.records.stored_masks import store_mask, stored_regions


def annotate_complexity(
    record: SeqRecord,
    masker: Masker | None = None,
    *,
    molecule: str | None = None,
    threads: int | None = None,
) -> SeqRecord:
    """Set `letter_annotations["low_complexity"]` to 1 where masked, and to 0 elsewhere.

    Args:
        record: It is changed in place.
        masker: By default SEG for a protein and DUST for a nucleotide.
        molecule: "dna" or "protein", if the usual judgement is wrong.
        threads: For a long record; by default all usable cores.

    Returns:
        The same record.

    Examples:
        >>> sum(biomask.annotate_complexity(prion).letter_annotations["low_complexity"])
        98
    """
    store_mask(mask_alone(check_record(record), masker, molecule, threads))
    return record


def annotate_entropy(
    record: SeqRecord, window: int = 12, *, molecule: str | None = None
) -> SeqRecord:
    """Set `letter_annotations["entropy"]`, from 0 to 1, for the window centred on each letter.

    Args:
        record: It is changed in place. A letter with no whole window of standard letters gets NaN.
        window: Its length, in letters.
        molecule: "dna" or "protein", if the usual judgement is wrong.

    Returns:
        The same record.

    Examples:
        >>> round(biomask.annotate_entropy(prion).letter_annotations["entropy"][70], 2)
        0.49
    """
    profile = centred_profile(check_record(record), window, molecule)
    record.letter_annotations[ENTROPY] = array("f", profile.astype(np.float32).tobytes())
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
    """Put a record's low-complexity regions in lower case.

    Args:
        record: It is left as it is.
        masker: By default the record's own `low_complexity` is used, or else SEG or DUST.
        reset_case: Drop the lower case that is there. Otherwise it stays, since it may be another
            program's mask, and a record with no upper case gets a warning.
        molecule: "dna" or "protein", if the usual judgement is wrong.
        threads: For a long record; by default all usable cores.

    Returns:
        A new record, with `low_complexity`.

    Examples:
        >>> str(biomask.soft_mask(prion).seq[45:55])
        'GNRYppqggg'
    """
    if not reset_case and is_lower_case(as_array(letters_of(check_record(record)))):
        warn(
            f"{describe(record)} has no upper case, so all of it stays masked; if that is only its "
            "style, give reset_case=True"
        )
    return _masked(record, masker, Style(True, None, reset_case), molecule, threads)


def hard_mask(
    record: SeqRecord,
    masker: Masker | None = None,
    *,
    char: str | None = None,
    reset_case: bool = False,
    molecule: str | None = None,
    threads: int | None = None,
) -> SeqRecord:
    """Replace the letters of a record's low-complexity regions, but never `*`, `-` or `.`.

    Args:
        record: It is left as it is.
        masker: By default the record's own `low_complexity` is used, or else SEG or DUST.
        char: The replacement; by default X, or N in nucleotides.
        reset_case: Put the other letters in upper case.
        molecule: "dna" or "protein", if the usual judgement is wrong.
        threads: For a long record; by default all usable cores.

    Returns:
        A new record, with `low_complexity`.

    Examples:
        >>> str(biomask.hard_mask(prion).seq[45:55])
        'GNRYXXXXXX'
    """
    return _masked(record, masker, Style(False, char, reset_case), molecule, threads)


def tandem_repeats(
    record: SequenceLike,
    *,
    min_period: int = 1,
    max_period: int | None = None,
    min_copies: float = 2,
    min_length: int = 1,
    molecule: str | None = None,
    threads: int | None = None,
) -> Regions:
    """Find tandem repeats and their units, as `tantan -f4` does (Frith 2011, NAR 39:e23).

    Args:
        record: A `SeqRecord`, `Seq`, `str` or `bytes`.
        min_period: The shortest unit to report, in letters.
        max_period: The longest; by default 100, or 50 in proteins, and at most 500.
        min_copies: The fewest copies to report.
        min_length: The shortest tract to report, in letters.
        molecule: "dna" or "protein", if the usual judgement is wrong.
        threads: For a long record; by default all usable cores.

    Returns:
        The tracts, which may overlap, with the attributes `period`, `copies`, `unit`, `purity`
        (the share of letters that match the copy before) and `canonical_unit` (the least rotation,
        over both strands for nucleotides).

    Examples:
        >>> tracts = biomask.tandem_repeats("GGAT" + "CTG" * 20 + "AATC")
        >>> list(tracts), tracts.attributes["canonical_unit"].tolist()
        ([(4, 64)], ['AGC'])
    """
    finder = TandemRepeats(min_period, max_period, min_copies, min_length)
    return mask_alone(record, finder, molecule, threads).regions


def _masked(
    record: SeqRecord,
    masker: Masker | None,
    style: Style,
    molecule: str | None,
    threads: int | None,
) -> SeqRecord:
    result = SeqRecord(
        check_record(record).seq,
        record.id,
        record.name,
        record.description,
        list(record.dbxrefs),
        list(record.features),
        dict(record.annotations),
        {key: copy.copy(values) for key, values in record.letter_annotations.items()},
    )
    if masker is None and LOW_COMPLEXITY in record.letter_annotations:
        letters = style.apply(Batch.of(record, molecule, None), stored_regions(record)).letters
    else:
        mask = mask_alone(result, masker, molecule, threads)
        store_mask(mask)
        letters = style.apply(mask.batch, mask.regions).letters
    result.seq = (MutableSeq if isinstance(record.seq, MutableSeq) else Seq)(letters.tobytes())
    return result
