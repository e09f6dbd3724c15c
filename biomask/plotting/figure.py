"""Choosing a record's panels, and stacking them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from Bio.SeqFeature import SeqFeature
from Bio.SeqRecord import SeqRecord
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from biomask.core.batches import Batch, title_of
from biomask.core.case import is_lower_case
from biomask.core.errors import BiomaskError, check_range
from biomask.core.molecule import Molecule
from biomask.core.sequences import Ints, check_record, describe, letters_of
from biomask.masking.masker import Masker
from biomask.masking.methods.entropy import Entropy
from biomask.masking.methods.existing import LowerCase
from biomask.masking.methods.tantan import Tantan
from biomask.masking.running import mask_batch, masker_from
from biomask.plotting import panels
from biomask.plotting.panels import View
from biomask.prediction.model import ExposureModel
from biomask.prediction.tracks import P_BURIED, TRACKS
from biomask.records.observing import in_full_sequence
from biomask.records.predicting import model_from, model_if_wanted

_MOST_BINS = 1500
_MOST_WINDOWS = 8

_Panel = tuple[float, Callable[[Axes], None]]  # its height in inches, and how it is drawn


def plot(
    record: SeqRecord,
    maskers: Masker | Sequence[Masker] | None = None,
    *,
    windows: Sequence[int] | None = None,
    exposure: bool | ExposureModel | None = True,
    start: int = 0,
    end: int | None = None,
    molecule: str | None = None,
    threads: int | None = None,
) -> Figure:
    """Draw a record's entropy, masks and genes, and a protein's predicted and observed tracks.

    Args:
        record: It is left as it is. Its lower case gets a lane of its own.
        maskers: A lane for each, and for each part of a union; by default the usual method and
            `Entropy`.
        windows: An entropy panel for each of these lengths, in letters.
        exposure: A model; `True` for the record's own prediction, or else the default model's; or
            `False` for none.
        start: The first position to draw, counted from 0.
        end: The position to stop before.
        molecule: "dna" or "protein", if the usual judgement is wrong.
        threads: For a long record; by default all usable cores.

    Returns:
        A matplotlib figure.

    Examples:
        >>> biomask.plot(prion, biomask.Seg() | biomask.Tantan(), end=150).savefig("prion.svg")
    """
    record = in_full_sequence(check_record(record))
    wanted = (
        [None, Entropy()]
        if maskers is None
        else [maskers]
        if isinstance(maskers, (Masker, str))
        else maskers
    )
    chosen = [masker_from(masker) for masker in wanted]
    batch = Batch.of(
        check_record(record), molecule, next(filter(None, (x.only_for for x in chosen)), None)
    )
    view = View(letters_of(record), batch.molecule, _bin_edges(record, start, end), threads)
    masks = [mask_batch(batch, masker, threads) for masker in chosen]
    parts = [part for mask in masks for part in mask.masker.parts]
    lanes = [
        (
            part.name,
            regions[batch.lengths_of(regions) >= mask.masker.least_length]
            if len(mask.by_part) == 1
            else regions,
        )
        for mask in masks
        for part, regions in zip(mask.masker.parts, mask.by_part, strict=True)
    ]
    may_have_mask = LowerCase() not in parts and not is_lower_case(batch.sequences.letters)
    if may_have_mask and (existing := mask_batch(batch, LowerCase(), threads).regions):
        lanes.append(("existing", existing))

    entropy = next((part for part in parts if isinstance(part, Entropy)), Entropy())
    lengths = np.ravel(entropy.window if windows is None else windows).tolist()
    check_range("the number of windows", len(lengths), 1, _MOST_WINDOWS)
    stack: list[_Panel] = [
        *((1.7, partial(panels.draw_entropy, view, replace(entropy, window=x))) for x in lengths),
        *((1.0, partial(panels.draw_repeats, view, x)) for x in parts if isinstance(x, Tantan)),
    ]
    if lanes:
        stack.append((_height(len(lanes)), partial(panels.draw_masks, view, lanes)))
    if batch.molecule is Molecule.PROTEIN:
        stack += _track_panels(record, batch, view, exposure)
    elif genes := _genes_in(record, view):
        stack.append((_height(2), partial(panels.draw_genes, view, genes)))

    heights = [height for height, _ in stack]
    figure = Figure((10, 0.9 + sum(heights)), dpi=150, layout="constrained")
    column = figure.subplots(len(stack), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (_, draw) in zip(column, stack, strict=True):
        axes.spines[["top", "right"]].set_visible(False)
        draw(axes)
    _label_figure(column[0], column[-1], view, title_of(record))
    return figure


def _height(lanes: int) -> float:
    return 0.15 + 0.35 * lanes


def _bin_edges(record: SeqRecord, start: int, end: int | None) -> Ints:
    check_range("start", start, 0, whole=True)
    end = len(record) if end is None else min(end, len(record))
    if start >= end:
        raise BiomaskError(f"{describe(record)} has {len(record):,} letters, none in that range")
    return np.append(np.arange(start, end, -(-(end - start) // _MOST_BINS)), end)


def _genes_in(record: SeqRecord, view: View) -> list[SeqFeature]:
    """Coding sequences, which show exons, or else genes."""
    shown = [
        x
        for x in record.features
        if x.location is not None
        and x.location.start < view.edges[-1]
        and x.location.end > view.edges[0]
    ]
    return [x for x in shown if x.type == "CDS"] or [x for x in shown if x.type == "gene"]


def _track_panels(
    record: SeqRecord, batch: Batch, view: View, exposure: bool | ExposureModel | None
) -> Iterator[_Panel]:
    stored = record.letter_annotations
    if exposure is True and P_BURIED.key in stored:
        predicted = {
            key: track.values(stored[key]) for key, track in TRACKS.items() if key in stored
        }
    elif exposure:
        predicted = model_from(model_if_wanted(exposure)).predict(
            batch.sequences.letters, None, describe(record)
        )
    else:
        predicted = {}
    lanes = []
    for key, track in TRACKS.items():
        observed = (
            track.values(stored[track.observed_key]) if track.observed_key in stored else None
        )
        if track.states:
            sides = ((track.title, predicted.get(key)), (f"{track.title}, observed", observed))
            lanes += [(title, track, values) for title, values in sides if values is not None]
        elif key in predicted or observed is not None:
            yield 1.0, partial(panels.draw_values, view, track, predicted.get(key), observed)
    if lanes:
        yield _height(len(lanes)), partial(panels.draw_states, view, lanes)


def _label_figure(top: Axes, bottom: Axes, view: View, title: str) -> None:
    top.set_title(panels.printable(title, 90), loc="left", parse_math=False)
    unit = "residue" if view.molecule is Molecule.PROTEIN else "base"
    width = view.edges[1] - view.edges[0]
    bins = f"; means over bins of {width:,}" if width > 1 else ""
    bottom.set(xlabel=f"Position ({unit}s{bins})", xlim=(view.x[0], view.x[-1]))
    bottom.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    bottom.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
