"""Figures of a record's entropy, masks and burial, on one shared axis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from Bio.SeqRecord import SeqRecord
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from biomask.batches import title_of
from biomask.errors import BiomaskError, check_range
from biomask.exposure.model import ExposureModel
from biomask.files import encode
from biomask.masking.entropy import Entropy, centred_profile
from biomask.masking.masker import Masker
from biomask.masking.selection import DEFAULTS, masker_for, maskers_from
from biomask.masking.tantan import Tantan
from biomask.molecule import Molecule, lone_molecule
from biomask.parallel import run_all
from biomask.records.annotations import P_BURIED
from biomask.records.burial import model_from, model_if_wanted, predict
from biomask.sequences import Floats, Ints, Sequences, as_array, check_record, describe, letters_of

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
_BLUE, _VERMILION, _GREEN, _GREY = "#0072B2", "#D55E00", "#009E73", "#555555"
_METHOD_COLOURS = {"seg": "#E69F00", "dust": "#E69F00", "entropy": _BLUE, "tantan": "#CC79A7"}
_MOST_BINS = 1500
_LETTERS_AT_ONCE = 1 << 19
_MOST_WINDOWS = 8


@dataclass(frozen=True)
class _View:
    """The stretch of a record on show, cut into bins of whole letters."""

    letters: bytes
    molecule: Molecule
    edges: Ints
    threads: int | None

    @property
    def x(self) -> Floats:
        return np.asarray(self.edges + 0.5)  # so that letter n, counted from 1, is centred on n

    def binned(self, values_of: Callable[[bytes], Floats], context: int) -> Floats:
        """Each bin's mean, computed a stretch at a time to bound memory."""

        def of_bins(edges: Ints) -> Floats:
            start = max(0, edges[0] - context)
            values = values_of(self.letters[start : edges[-1] + context])
            values, firsts = values[edges[0] - start : edges[-1] - start], edges[:-1] - edges[0]
            known = np.add.reduceat(np.isfinite(values), firsts, dtype=np.int64)
            totals = np.add.reduceat(np.fmax(values, 0), firsts)
            return totals / np.where(known, known, np.nan)

        step = max(1, _LETTERS_AT_ONCE // (self.edges[1] - self.edges[0]))
        groups = (self.edges[at : at + step + 1] for at in range(0, len(self.edges) - 1, step))
        return np.hstack(run_all([partial(of_bins, edges) for edges in groups], self.threads))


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
    """Draw `record[start:end]`, leaving the record unchanged.

    There is an entropy panel for each of `windows`, a track for each of `maskers` (by default
    the usual method and `Entropy`) and, for a protein, the probability of burial: from the model
    in `exposure`, else the record's `p_buried`, else the default model.
    """
    letters = letters_of(check_record(record))
    kind = lone_molecule(record, as_array(letters), molecule)
    if maskers is None:
        maskers = [DEFAULTS[kind], Entropy()]
    maskers = [
        masker_for(maskers_from(masker), kind, describe(record))
        for masker in ([maskers] if isinstance(maskers, (Masker, str)) else maskers)
    ]
    entropy = next((masker for masker in maskers if isinstance(masker, Entropy)), Entropy())
    lengths = np.ravel(entropy.window if windows is None else windows).tolist()
    profiles = [replace(entropy, window=length) for length in lengths]
    check_range("the number of windows", len(profiles), 1, _MOST_WINDOWS)
    view = _View(letters, kind, _bin_edges(record, start, end), threads)

    panels: list[tuple[float, Callable[[Axes], None]]] = [
        *((1.7, partial(_draw_entropy, view, profile)) for profile in profiles),
        *((1.0, partial(_draw_repeats, view, x)) for x in maskers if isinstance(x, Tantan)),
    ]
    if maskers:
        panels.append((0.15 + 0.35 * len(maskers), partial(_draw_masks, view, maskers)))
    if kind is Molecule.PROTEIN and exposure:
        panels.append((1.3, partial(_draw_burial, view, _p_buried(record, exposure))))

    heights = [height for height, _ in panels]
    figure = Figure((10, 0.9 + sum(heights)), dpi=150, layout="constrained")
    column = figure.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (_, draw) in zip(column, panels, strict=True):
        axes.spines[["top", "right"]].set_visible(False)
        draw(axes)
    _label_figure(column[0], column[-1], view, title_of(record))
    return figure


def _bin_edges(record: SeqRecord, start: int, end: int | None) -> Ints:
    check_range("start", start, 0, whole=True)
    end = len(record) if end is None else min(end, len(record))
    if start >= end:
        raise BiomaskError(f"{describe(record)} has {len(record):,} letters, none in that range")
    return np.append(np.arange(start, end, -(-(end - start) // _MOST_BINS)), end)


def _p_buried(record: SeqRecord, exposure: bool | ExposureModel) -> Floats:
    if exposure is True and P_BURIED in record.letter_annotations:
        return np.array(record.letter_annotations[P_BURIED], np.float64)
    model = model_from(model_if_wanted(exposure))
    letters = as_array(letters_of(record))
    return predict(model, letters, None, describe(record)).p_buried.astype(np.float64)


def _draw_entropy(view: _View, masker: Entropy, axes: Axes) -> None:
    centred = partial(centred_profile, window=masker.window, molecule=view.molecule)
    means = view.binned(centred, masker.window)
    mean, deviation, cutoff = masker.statistics(
        view.letters, molecule=view.molecule, threads=view.threads
    )
    centres = (view.x[1:] + view.x[:-1]) / 2
    axes.axhspan(mean - deviation, mean + deviation, color="0.9", label="±1 deviation")
    axes.plot(centres, means, color=_BLUE, lw=1, label="entropy")
    axes.axhline(mean, color=_GREY, lw=0.8, label=f"mean {mean:.2f}")
    axes.axhline(cutoff, color=_VERMILION, lw=1, ls="--", label=f"cutoff {cutoff:.2f}")
    axes.set(ylabel=f"Entropy\n(window {masker.window})", ylim=(-0.02, 1.02))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")


def _draw_repeats(view: _View, masker: Tantan, axes: Axes) -> None:
    probabilities = partial(masker.probabilities, molecule=view.molecule, threads=1)
    means = view.binned(probabilities, masker.context)
    axes.stairs(means, view.x, fill=True, color=_METHOD_COLOURS[masker.name])
    axes.set(ylabel="P(repeat)", ylim=(0, 1.02))


def _draw_masks(view: _View, maskers: list[Masker], axes: Axes) -> None:
    """A track a method, whose height is the share of each bin that is masked."""
    labels = []
    for row, masker in enumerate(maskers):
        sequences = Sequences.single(as_array(view.letters))
        _, starts, ends = masker.find(sequences, view.molecule, view.threads).T
        lengths = (ends - starts).cumsum()
        knots = np.column_stack([starts, ends]).ravel()
        totals = np.column_stack([lengths - (ends - starts), lengths]).ravel()
        masked = np.diff(np.interp(view.edges, np.append(-1, knots), np.append(0, totals)))
        colour, floor = _METHOD_COLOURS.get(masker.name, _GREY), -row - 0.4
        tops = floor + 0.8 * masked / np.diff(view.edges)
        axes.axhspan(floor, floor + 0.8, color="0.95")
        axes.stairs(tops, view.x, baseline=floor, fill=True, color=colour)
        labels.append(f"{masked.sum() / (view.edges[-1] - view.edges[0]):.1%} masked")
    rows = -np.arange(len(maskers))
    axes.set_yticks(rows, [masker.name for masker in maskers])
    axes.set(ylim=(0.5 - len(maskers), 0.5))
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    for row, label in zip(rows.tolist(), labels, strict=True):
        axes.text(
            1.015, row, label, transform=axes.get_yaxis_transform(), va="center", size="small"
        )


def _draw_burial(view: _View, p_buried: Floats, axes: Axes) -> None:
    means = np.add.reduceat(p_buried[: view.edges[-1]], view.edges[:-1]) / np.diff(view.edges)
    axes.stairs(means, view.x, fill=True, color=_GREEN)
    axes.set(ylabel="P(buried)", ylim=(0, 1.02))


def _label_figure(top: Axes, bottom: Axes, view: _View, title: str) -> None:
    title = encode(title).decode(errors="replace")
    top.set_title(title if len(title) <= 90 else title[:89] + "…", loc="left", parse_math=False)
    unit = "residue" if view.molecule is Molecule.PROTEIN else "base"
    width = view.edges[1] - view.edges[0]
    bins = f"; means over bins of {width:,}" if width > 1 else ""
    bottom.set(xlabel=f"Position ({unit}s{bins})", xlim=(view.x[0], view.x[-1]))
    bottom.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))
    bottom.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
