"""Which features differ between groups: Kruskal-Wallis tests, with Benjamini-Hochberg's q."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from q2_parannot.lazy import stats

from .permutations import is_exact, permutation_p

_BLOCK = 1000  # features made dense at a time


class Differences(NamedTuple):
    """The tested features, from the one that differs most. Each field has an entry for each."""

    rows: np.ndarray
    means: np.ndarray  # a column for each group
    h: np.ndarray
    p: np.ndarray
    q: np.ndarray


def differences(shares: sparse.csr_matrix, groups: Sequence[np.ndarray]) -> Differences:
    """Test each row between groups of columns, unless it is the same in all of them.

    They are ordered by p, and equal ones by how far apart the groups' means are.
    """
    sizes = list(map(len, groups))
    ends, members = np.cumsum(sizes)[:-1], np.concatenate(groups)
    blocks = []
    for start in range(0, shares.shape[0], _BLOCK):
        values = shares[start : start + _BLOCK].toarray()[:, members]
        # Scaling leaves equal shares unequal in their last digits, and ranks would tell them apart.
        levelled = values.astype(np.float32)
        varies = np.ptp(levelled, axis=1) > 0
        if varies.any():
            means = [group.mean(axis=1) for group in np.split(values[varies], ends, axis=1)]
            h, p = _kruskal_wallis(levelled[varies], sizes)
            blocks.append((start + np.flatnonzero(varies), np.transpose(means), h, p))
    if not blocks:
        return Differences(np.zeros(0, int), np.zeros((0, len(groups))), *np.zeros((3, 0)))
    rows, mean, h, p = map(np.concatenate, zip(*blocks, strict=True))
    # H gives the same order as chi-squared's p, which can be too small for a float.
    order = np.lexsort((-np.ptp(mean, axis=1), p if is_exact(sizes) else -h.round(9)))
    return Differences(*(field[order] for field in (rows, mean, h, p, adjusted(p))))


def adjusted(p: Sequence[float] | np.ndarray) -> np.ndarray:
    """Turn a family of p-values into Benjamini and Hochberg's q-values."""
    return stats.false_discovery_control(p)


def _kruskal_wallis(values: np.ndarray, sizes: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Work out each row's H, corrected for ties, and its p. Its columns are in order of group.

    scipy.stats.kruskal has only the chi-squared approximation, which calls three samples against
    three significant (0.0495) where the exact p is 0.1.
    """
    count = values.shape[1]
    ranks = stats.rankdata(values, axis=1).astype(float) - (count + 1) / 2
    groups = np.split(ranks, np.cumsum(sizes)[:-1], axis=1)
    h = (count - 1) * _between(*groups, axis=1) / (ranks**2).sum(axis=1)
    if is_exact(sizes):
        return h, permutation_p(groups, _between, vectorized=True)
    return h, stats.chi2.sf(h, len(sizes) - 1)


def _between(*groups: np.ndarray, axis: int) -> np.ndarray:
    """Add up the squares between groups of centred ranks."""
    return np.sum([group.sum(axis) ** 2 / group.shape[axis] for group in groups], axis=0)
