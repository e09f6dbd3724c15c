"""The panels of a figure, each drawn over the same stretch of a record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from biomask.core.files import encode
from biomask.core.molecule import Molecule
from biomask.core.parallel import run_all
from biomask.core.regions import Regions
from biomask.core.sequences import Floats, Ints
from biomask.masking.methods.entropy import Entropy
from biomask.masking.methods.tantan import Tantan
from biomask.masking.profiles import centred_profile
from biomask.prediction.tracks import Track, Values
from biomask.records.features import first_value

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
_BLUE, _VERMILION, _PINK, _GREY = "#0072B2", "#D55E00", "#CC79A7", "#555555"
_LANE_COLOURS = ("#E69F00", _BLUE, _PINK, "#009E73", _VERMILION, "#56B4E9")
_LETTERS_AT_ONCE = 1 << 19
_MOST_GENE_NAMES = 25
_LEGEND: dict[str, Any] = {
    "loc": "center left",
    "bbox_to_anchor": (1, 0.5),
    "frameon": False,
    "fontsize": "small",
}


@dataclass(frozen=True)
class View:
    """The stretch of a record on show, cut into bins of whole letters."""

    letters: bytes
    molecule: Molecule
    edges: Ints
    threads: int | None

    @property
    def x(self) -> Floats:
        return np.asarray(self.edges + 0.5)  # so that letter n, counted from 1, is centred on n

    def means(self, per_letter: NDArray[Any]) -> Floats:
        return _means(per_letter[self.edges[0] : self.edges[-1]], self.edges)

    def binned(self, values_of: Callable[[bytes], Floats], context: int) -> Floats:
        """Each bin's mean, computed a stretch at a time to bound memory."""

        def of_bins(edges: Ints) -> Floats:
            start = max(0, edges[0] - context)
            values = values_of(self.letters[start : edges[-1] + context])
            return _means(values[edges[0] - start : edges[-1] - start], edges)

        step = max(1, _LETTERS_AT_ONCE // (self.edges[1] - self.edges[0]))
        groups = (self.edges[at : at + step + 1] for at in range(0, len(self.edges) - 1, step))
        return np.hstack(run_all([partial(of_bins, edges) for edges in groups], self.threads))

    def covered(self, regions: Regions) -> Floats:
        """How many letters of each bin lie in the regions."""
        lengths = regions.ends - regions.starts
        totals = np.column_stack([lengths.cumsum() - lengths, lengths.cumsum()]).ravel()
        before = np.interp(self.edges, np.append(-1, regions.rows[:, 1:]), np.append(0, totals))
        return np.asarray(np.diff(before))


def _means(values: NDArray[Any], edges: Ints) -> Floats:
    firsts = edges[:-1] - edges[0]
    known = np.add.reduceat(np.isfinite(values), firsts, dtype=np.int64)
    return np.asarray(
        np.add.reduceat(np.fmax(values, 0), firsts, dtype=np.float64)
        / np.where(known, known, np.nan)
    )


def printable(text: str, longest: int) -> str:
    """Users' text as it can be drawn: SVG has no place for control characters."""
    text = "".join(
        x if x.isprintable() else " " for x in encode(text[: longest + 1]).decode(errors="replace")
    )
    return text if len(text) <= longest else text[: longest - 1] + "…"


def draw_entropy(view: View, masker: Entropy, axes: Axes) -> None:
    means = view.binned(
        partial(centred_profile, window=masker.window, molecule=view.molecule),
        _context(view, masker.window),
    )
    mean, deviation, cutoff = masker.statistics(
        view.letters, molecule=view.molecule, threads=view.threads
    )
    axes.axhspan(mean - deviation, mean + deviation, color="0.9", label="±1 deviation")
    axes.plot((view.x[1:] + view.x[:-1]) / 2, means, color=_BLUE, lw=1, label="entropy")
    axes.axhline(mean, color=_GREY, lw=0.8, label=f"mean {mean:.2f}")
    axes.axhline(cutoff, color=_VERMILION, lw=1, ls="--", label=f"cutoff {cutoff:.2f}")
    axes.set(ylabel=f"Entropy\n(window {masker.window})", ylim=(-0.02, 1.02))
    axes.legend(**_LEGEND)


def draw_repeats(view: View, masker: Tantan, axes: Axes) -> None:
    probabilities = partial(masker.probabilities, molecule=view.molecule, threads=1)
    axes.stairs(
        np.nan_to_num(view.binned(probabilities, _context(view, masker.context))),
        view.x,
        fill=True,
        color=_PINK,
    )
    axes.set(ylabel="P(repeat)", ylim=(0, 1.02))


def _context(view: View, letters: int) -> int:
    """In columns, however many of them are gaps."""
    return letters + view.letters.count(b"-") + view.letters.count(b".")


def draw_masks(view: View, lanes: Sequence[tuple[str, Regions]], axes: Axes) -> None:
    """A lane a mask, whose height is the share of each bin that is masked."""
    _lay_lanes(axes, [name for name, _ in lanes])
    for row, (_, regions) in enumerate(lanes):
        masked = view.covered(regions)
        _fill_lane(
            view, axes, row, masked / np.diff(view.edges), _LANE_COLOURS[row % len(_LANE_COLOURS)]
        )
        label = f"{masked.sum() / (view.edges[-1] - view.edges[0]):.1%} masked"
        axes.text(
            1.015, -row, label, transform=axes.get_yaxis_transform(), va="center", size="small"
        )


def draw_genes(view: View, genes: Sequence[Any], axes: Axes) -> None:
    _lay_lanes(axes, ["genes +", "genes -"])
    for row, strand in enumerate((1, -1)):
        parts = (
            x
            for gene in genes
            for x in gene.location.parts
            if (x.strand or 1) == strand and not x.ref
        )
        covered = view.covered(Regions.of((int(x.start), int(x.end)) for x in parts).merged())
        _fill_lane(view, axes, row, covered / np.diff(view.edges), "#BBBBBB")
    for number, gene in enumerate(genes if len(genes) <= _MOST_GENE_NAMES else ()):
        start, end = (
            max(int(gene.location.start), view.x[0]),
            min(int(gene.location.end), view.x[-1]),
        )
        name = printable(first_value(gene, "gene", "locus_tag", "label", "protein_id"), 14)
        row = 0.4 * (number % 2) - 0.2 - (gene.location.strand == -1)  # neighbours take turns
        axes.text(
            (start + end) / 2,
            row,
            name,
            ha="center",
            va="center",
            size="x-small",
            parse_math=False,
            clip_on=True,
        )


def draw_values(
    view: View, track: Track, predicted: Values | None, observed: Values | None, axes: Axes
) -> None:
    if predicted is not None:
        axes.stairs(
            np.nan_to_num(view.means(predicted)),
            view.x,
            fill=True,
            color=track.colour,
            label="predicted",
        )
    if observed is not None:
        axes.stairs(
            view.means(observed), view.x, baseline=None, color="black", lw=0.8, label="observed"
        )
        axes.legend(**_LEGEND)
    axes.set(ylabel=track.title, ylim=(0, 1.02))


def draw_states(view: View, lanes: Sequence[tuple[str, Track, Values]], axes: Axes) -> None:
    _lay_lanes(axes, [name for name, _, _ in lanes])
    shown = {}
    for row, (_, track, values) in enumerate(lanes):
        for code, state in enumerate(track.states):
            if state.feature and (shares := view.means(values == code)).any():
                shown[state.name] = _fill_lane(view, axes, row, shares, state.colour)
    axes.legend(shown.values(), shown, **_LEGEND)


def _lay_lanes(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(
        -np.arange(len(names)), [printable(name, 24) for name in names], parse_math=False
    )
    axes.set(ylim=(0.5 - len(names), 0.5))
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    for row in range(len(names)):
        axes.axhspan(-row - 0.4, -row + 0.4, color="0.95")


def _fill_lane(view: View, axes: Axes, row: int, shares: Floats, colour: str) -> Any:
    return axes.stairs(
        0.8 * shares - row - 0.4, view.x, baseline=-row - 0.4, fill=True, color=colour
    )
