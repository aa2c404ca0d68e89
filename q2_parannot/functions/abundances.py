"""Feature-by-sample tables, and moving their values from features to groups of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse


class Abundances(NamedTuple):
    features: Sequence[str]
    samples: Sequence[str]
    values: sparse.csr_matrix  # a row for each feature

    def totals(self) -> np.ndarray:
        return np.asarray(self.values.sum(axis=0)).ravel()

    def subset(self, kept: np.ndarray) -> "Abundances":
        rows = np.flatnonzero(kept).tolist()
        return Abundances([self.features[row] for row in rows], self.samples, self.values[rows])

    def observed(self) -> "Abundances":
        return self.subset(np.asarray(self.values.sum(axis=1)).ravel() > 0)

    def without(self, feature: str) -> "Abundances":
        return self.subset(np.array([name != feature for name in self.features], bool))

    def shares(self) -> "Abundances":
        """Each sample scaled to sum to 1, unless it has nothing."""
        values = self.values.astype(float)
        values.eliminate_zeros()
        values.data /= self.totals()[values.indices]
        return self._replace(values=values)

    @property
    def is_whole(self) -> bool:
        return not (self.values.data % 1).any()


def regroup(
    table: Abundances, rows: np.ndarray, groups: Sequence[str], split: bool, whole: bool
) -> Abundances:
    """Add each of `rows` to its group. A row named several times is split, or counted in each.

    With `whole`, the sums are rounded without changing any sample's total.
    """
    names = sorted(set(groups))
    place = {name: number for number, name in enumerate(names)}
    weights = 1 / np.bincount(rows)[rows] if split else np.ones(len(rows))
    membership = sparse.csr_matrix(
        (weights, ([place[name] for name in groups], rows)), (len(names), len(table.features))
    )
    values = membership @ table.values
    if whole:
        values = _rounded(values)
    return Abundances(names, table.samples, values).observed()


def _rounded(values: sparse.csr_matrix) -> sparse.csr_matrix:
    """Round each column by largest remainders, which keeps its total; first rows win ties."""
    columns = values.tocsc()
    columns.sort_indices()
    for exact in np.split(columns.data, columns.indptr[1:-1]):
        whole = np.floor(exact + 1e-6)
        by_remainder = np.argsort(np.round(whole - exact, 6), kind="stable")
        whole[by_remainder[: round(exact.sum() - whole.sum())]] += 1
        exact[:] = whole
    columns.eliminate_zeros()
    return columns.tocsr()
