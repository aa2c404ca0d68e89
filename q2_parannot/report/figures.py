"""The reports' figures, as SVG files that share one look."""

from __future__ import annotations

import re
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from q2_parannot.lazy import mpl_axes, mpl_figure, mpl_style

INK, ACCENT, WARM, MUTED, FAINT = "#1d2733", "#1f6fb2", "#d9822b", "#8d9aa8", "#dde3ea"
# Paul Tol's muted scheme, which readers with colour blindness can tell apart.
PALETTE = "#332288 #88ccee #44aa99 #117733 #999933 #ddcc77 #cc6677 #882255 #aa4499".split()

MOST_NAMED_SAMPLES = 60
MOST_POINTS = 20_000

_STYLE = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "text.color": INK,
    "text.parse_math": False,  # or "$" in a name would start a formula
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays text, to search and edit
    "svg.hashsalt": "",  # the same figure gives the same file
}
_STYLE_IN_USE = threading.Lock()  # Matplotlib's settings are global, and tasks may be threads


@contextmanager
def figure(path: Path, width: float, height: float) -> Iterator[mpl_axes.Axes]:
    """Yield axes of a size in inches, and then save them with whatever room their labels need."""
    with _STYLE_IN_USE, mpl_style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser, not Matplotlib, picks the fonts
        canvas = mpl_figure.Figure((width, height))
        yield canvas.add_axes((0, 0, 1, 1))
        canvas.savefig(path, bbox_inches="tight", dpi=200, metadata={"Date": None})


def labels(names: Iterable[str], longest: int = 48) -> list[str]:
    """Make names fit to draw: without what XML cannot hold, and cut in the middle if too long."""
    plain = (re.sub("[\x00-\x1f\ufffe\uffff]", " ", name) for name in names)
    tail = longest // 4
    return [n if len(n) <= longest else f"{n[: longest - tail - 1]}…{n[-tail:]}" for n in plain]


def draw_shares(
    path: Path,
    samples: Sequence[str],
    parts: Mapping[str, tuple[np.ndarray, str]],
    axis_label: str,
) -> None:
    """Draw each sample's whole, divided among parts that each have amounts by sample and a colour.

    Too many samples to name are drawn side by side, sorted by their first part.
    """
    amounts = np.array([amount for amount, _ in parts.values()], float)
    totals = amounts.sum(axis=0)
    shares = np.divide(amounts, totals, out=np.zeros_like(amounts), where=totals > 0)
    colors = [color for _, color in parts.values()]
    named = len(samples) <= MOST_NAMED_SAMPLES
    width, height = (5.5, 0.22 * len(samples) + 0.1) if named else (7.5, 2.6)
    with figure(path, width, height) as axes:
        if named:
            places, starts = range(len(samples)), shares.cumsum(axis=0) - shares
            marks: list = [
                axes.barh(places, share, left=start, color=color)
                for share, start, color in zip(shares, starts, colors, strict=True)
            ]
            axes.set_yticks(places, labels(samples))
            axes.set(xlim=(0, 1), ylim=(len(samples) - 0.4, -0.6), xlabel=axis_label)
            axes.xaxis.set_major_formatter("{x:.0%}")
        else:
            order = np.argsort(-shares[0], kind="stable")
            steps = shares[:, [*order, order[-1]]]
            marks = axes.stackplot(
                range(len(samples) + 1), steps, colors=colors, step="post", linewidth=0
            )
            axes.set(xlim=(0, len(samples)), ylim=(0, 1), ylabel=axis_label, xticks=[])
            axes.set_xlabel(f"{len(samples):,} samples, sorted by “{labels(parts)[0]}”")
            axes.yaxis.set_major_formatter("{x:.0%}")
        axes.legend(
            marks,
            labels(parts),
            loc="upper left",
            bbox_to_anchor=(1.03, 1),
            borderpad=0,
            borderaxespad=0,
        )


def draw_counts(path: Path, counts: Sequence[tuple[str, int]], axis_label: str) -> None:
    """Draw a labelled bar for each name and count, with the first at the top."""
    with figure(path, 3.2, 0.22 * len(counts) + 0.1) as axes:
        bars = axes.barh(range(len(counts)), [count for _, count in counts], color=ACCENT)
        axes.bar_label(bars, [f"{count:,}" for _, count in counts], padding=3, fontsize=8)
        axes.set_yticks(range(len(counts)), labels((name for name, _ in counts), 60))
        axes.set(ylim=(len(counts) - 0.4, -0.6), xlabel=axis_label)
        axes.locator_params("x", nbins=4, integer=True)
        axes.xaxis.set_major_formatter("{x:,.0f}")


def some_points(count: int) -> np.ndarray:
    """Choose which of `count` points to draw: all, or the same random MOST_POINTS each time."""
    return np.sort(np.random.default_rng(0).choice(count, min(count, MOST_POINTS), replace=False))


def draw_points(
    axes: mpl_axes.Axes, x: np.ndarray, y: np.ndarray, color: str, among: int
) -> object:
    """Draw points, smaller and fainter the more there are (`among`) in the whole figure."""
    if among < 500:
        size, alpha = 14, 0.7
    elif among < 5000:
        size, alpha = 7, 0.4
    else:
        size, alpha = 4, 0.2
    return axes.scatter(x, y, size, color, alpha=alpha, linewidths=0, rasterized=among >= 500)
