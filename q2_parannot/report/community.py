"""What reports on abundances share: composition, ordination, and differences between groups.

community.html lays them out.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from q2_parannot.abundances import Abundances

from . import charts
from .differences import RARE_PERMUTATIONS, Differences, adjusted, differences
from .downloads import write_download
from .ordination import bray_curtis, ordinate, permanova
from .permutations import PERMUTATIONS, SEED, arrangements, is_exact, least_p
from .samples import MOST_GROUPS, Column, Samples

MOST_ORDINATED = 10_000  # the distances take memory as its square, and PCoA time as its cube

_DOWNLOADS = {
    "distances.tsv": "the Bray-Curtis distances, as a DistanceMatrix is imported",
    "ordination.tsv": "each sample's first two principal coordinates",
    "permanova.tsv": "the test of each column of the metadata",
    "differences.tsv": "every feature's test, for each column and level",
}
_TEST_TITLE = "PERMANOVA by {column} (n = {samples:,}): R² = {r_squared:.3f}, p = {p:.3g}"
_MOST_ROWS = 20_000
_MOST_DIFFERENCES = 1000
_MOST_CHARTED = 2000
_MOST_CHARTED_VALUES = 300_000
_PANELS = 12


class Level(NamedTuple):
    """A table at one rank, or at one level of a hierarchy."""

    name: str  # of one feature, such as "Genus"
    table: Abundances
    labels: Mapping[str, str] = {}  # by feature, where its ID is not the name to show
    remainders: Collection[str] = ()  # features such as "unclassified", which name nothing
    notes: Mapping[str, str] = {}  # by feature, for the tables

    def label(self, feature: str) -> str:
        return self.labels.get(feature, feature)

    def named_shares(self) -> Abundances:
        """Scale each sample to sum to 1 without the remainders. Statistics are of these."""
        is_named = np.array([name not in self.remainders for name in self.table.features], bool)
        return self.table.subset(is_named).observed().shares()


def describe(
    samples: Samples, levels: Sequence[Level], ordinated: Level, folder: Path
) -> dict[str, Any]:
    """Work out the shared sections of a report, and write their downloads into `folder`.

    Each of `levels` gets a composition and tests of its features. `ordinated` gets the ordination.
    """
    similarity, order = _similarity(samples, ordinated, folder)
    sections, rows = [], []
    for level in levels:
        shares = level.named_shares()
        if not shares.features:
            continue
        compared = {}
        for place, column in samples.groupings.items():
            if groups := column.comparable(shares.totals() > 0):
                found = differences(shares.values, list(groups.values()))
                compared[place] = _comparison(level, shares, column, groups, found)
                rows.append(_difference_rows(level, shares, column, list(groups), found))
        sections.append({**_composition(samples, level), "compared": compared})
    if rows:
        header = "column level feature name H p q highest_in highest_mean lowest_in lowest_mean"
        write_download(folder / "differences.tsv", chain([header.split()], *rows))
    return {
        "samples": samples.for_page(order),
        "levels": sections,
        "similarity": similarity,
        "most_groups": MOST_GROUPS,
        "seed": SEED,
        "rare_permutations": RARE_PERMUTATIONS,
        "downloads": {name: text for name, text in _DOWNLOADS.items() if (folder / name).exists()},
    }


def _composition(samples: Samples, level: Level) -> dict[str, Any]:
    features, _, shares = table = level.table.observed().shares()
    filled = table.totals() > 0
    means = np.asarray(shares.sum(axis=1)).ravel() / filled.sum()
    highest, seen = shares.max(axis=1).toarray().ravel(), np.diff(shares.indptr)
    by_mean = np.argsort(-means, kind="stable").tolist()
    named = [row for row in by_mean if features[row] not in level.remainders]
    unnamed = [row for row in by_mean if features[row] in level.remainders]
    room = min(_MOST_CHARTED, max(len(charts.PALETTE), _MOST_CHARTED_VALUES // len(filled)))
    charted, rest = named[:room], named[room:]
    values = shares[charted + unnamed].toarray()
    values[:, ~filled] = np.nan
    greys = [color for _, color in zip(unnamed, cycle([charts.FAINT, charts.MUTED]))]
    names = [level.label(features[row]) for row in charted + unnamed]
    return {
        "name": level.name,
        "count": len(named),
        "searched": len(charted) if rest else None,
        "has_remainder": bool(unnamed),
        "has_notes": bool(level.notes),
        "chart": charts.stack(samples, names, values, "Relative abundance", greys, len(named)),
        "rows": [
            [
                *_naming_cells(level, features[row]),
                _percent(means[row]),
                _percent(highest[row]),
                f"{seen[row]:,}",
            ]
            for row in named[:_MOST_ROWS]
        ],
    }


def _similarity(
    samples: Samples, level: Level, folder: Path
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Ordinate and test the samples that are not empty, and order all with the alike together."""
    shares = level.named_shares()
    filled = shares.totals() > 0
    kept = samples.by_id[filled[samples.by_id]]
    section: dict[str, Any] = {
        "level": level.name,
        "features": len(shares.features),
        "has_remainder": any(name in level.remainders for name in level.table.features),
        "samples": len(kept),
        "most": MOST_ORDINATED,
        "empty": [samples.ids[n] for n in np.flatnonzero(~filled)],
        "chart": None,
    }
    if not 3 <= len(kept) <= MOST_ORDINATED:
        return section, {}
    distances = bray_curtis(shares.values[:, kept])
    if not distances.any():
        return section, {}
    ids = [samples.ids[n] for n in kept]
    rows = ([name, *row.round(8).tolist()] for name, row in zip(ids, distances, strict=True))
    write_download(folder / "distances.tsv", chain([["", *ids]], rows))
    found = ordinate(distances)
    write_download(
        folder / "ordination.tsv",
        [["sample-id", "PCo1", "PCo2"], *zip(ids, *found.coordinates.T.tolist(), strict=True)],
    )
    coordinates = np.full((len(filled), 2), np.nan)
    coordinates[kept] = found.coordinates
    tests = _permanovas(samples, kept, distances, folder)
    titles = {place: _TEST_TITLE.format(**test) for place, test in tests.items()}
    section |= {
        "chart": charts.ordination(coordinates, found.explained, titles),
        "tests": list(tests.values()),
        "untested": [c.name for place, c in enumerate(samples.columns) if place not in tests],
    }
    alike = kept[leaves_list(linkage(squareform(distances), "average"))]
    return section, {"Similarity": np.concatenate([alike, np.flatnonzero(~filled)])}


def _permanovas(
    samples: Samples, kept: np.ndarray, distances: np.ndarray, folder: Path
) -> dict[int, dict[str, Any]]:
    """Test each column that has groups to compare. `distances` are between the `kept` samples."""
    row_of = np.full(len(samples.ids), -1)
    row_of[kept] = range(len(kept))
    tests: dict[int, dict[str, Any]] = {}
    for place, column in samples.groupings.items():
        groups = [row_of[own] for own in column.comparable(row_of >= 0).values()]
        if groups and (result := permanova(distances, groups)):
            sizes = list(map(len, groups))
            tests[place] = {
                "column": column.name,
                "groups": len(sizes),
                "samples": sum(sizes),
                "left_out": len(row_of) - sum(sizes),
                "permutations": min(arrangements(sizes), PERMUTATIONS),
                "exact": is_exact(sizes),
                **result._asdict(),
            }
    if rows := list(tests.values()):
        for test, q in zip(rows, adjusted([test["p"] for test in rows]).tolist(), strict=True):
            test["q"] = q
        write_download(folder / "permanova.tsv", [rows[0], *(test.values() for test in rows)])
    return tests


def _comparison(
    level: Level,
    shares: Abundances,
    column: Column,
    groups: Mapping[str, np.ndarray],
    found: Differences,
) -> dict[str, Any]:
    names, sizes = list(groups), list(map(len, groups.values()))
    colors = dict(zip(column.groups, cycle(charts.GROUP_COLORS)))
    top = found.rows[:_PANELS]
    titles = [
        (level.label(shares.features[row]), f"q = {_probability(q)}")
        for row, q in zip(top, found.q, strict=False)
    ]
    boxed = {f"{name} (n = {len(own):,})": (own, colors[name]) for name, own in groups.items()}
    return {
        "column": column.name,
        "groups": len(groups),
        "samples": sum(sizes),
        "left_out": len(shares.samples) - sum(sizes),
        "exact": is_exact(sizes),
        "least_p": least_p(sizes),
        "tested": len(found.rows),
        "significant": int((found.q <= 0.05).sum()),
        "chart": titles
        and charts.boxes(titles, shares.values[top].toarray(), boxed, "Relative abundance (%)"),
        "rows": [
            [
                *_naming_cells(level, shares.features[row]),
                *(f"{_percent(means[n])} in {names[n]}" for n in (means.argmax(), means.argmin())),
                f"{h:.1f}",
                _probability(p),
                _probability(q),
            ]
            for row, means, h, p, q in zip(*(f[:_MOST_DIFFERENCES] for f in found), strict=True)
        ],
    }


def _difference_rows(
    level: Level, shares: Abundances, column: Column, groups: list[str], found: Differences
) -> Iterator[list]:
    for row, means, *test in zip(*(field.tolist() for field in found), strict=True):
        feature = shares.features[row]
        ends = [
            cell for end in (max(means), min(means)) for cell in (groups[means.index(end)], end)
        ]
        yield [column.name, level.name, feature, level.label(feature), *test, *ends]


def _naming_cells(level: Level, feature: str) -> list[str]:
    return [level.label(feature), *([level.notes.get(feature, "")] if level.notes else [])]


def _percent(share: float) -> str:
    return f"{np.format_float_positional(100 * share, 3, fractional=False, trim='-')}%"


def _probability(p: float) -> str:
    return f"{max(p, 1e-300):.2g}"
