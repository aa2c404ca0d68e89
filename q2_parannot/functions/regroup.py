"""Moving a table's values from features to groups of them, without losing any to rounding."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from q2_parannot.abundances import Abundances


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
    columns = values.tocsc()
    columns.sort_indices()
    for exact in np.split(columns.data, columns.indptr[1:-1]):
        exact[:] = round_to_total(exact, round(exact.sum()))
    columns.eliminate_zeros()
    return columns.tocsr()


def round_to_total(exact: np.ndarray, total: int) -> np.ndarray:
    """Values that would vanish go up first, and then those with the largest remainders."""
    whole = np.floor(exact + 1e-6)
    remainders = np.round(exact - whole, 6)
    order = np.lexsort((-remainders, (whole > 0) | (remainders <= 0)))
    whole[order[: total - int(whole.sum())]] += 1
    return whole


def round_within(strata: Abundances, parent_of: Sequence[str], parents: Abundances) -> Abundances:
    """Round strata to add up to their parents' whole numbers."""
    row_of = {name: row for row, name in enumerate(parents.features)}
    parent_rows = np.array([row_of.get(name, -1) for name in parent_of], int)
    columns, totals = strata.values.tocsc(), parents.values.tocsc()
    columns.sort_indices()
    for sample, (start, end) in enumerate(pairwise(columns.indptr)):
        total_of = np.append(totals[:, sample].toarray(), 0)
        rows, values = parent_rows[columns.indices[start:end]], columns.data[start:end]
        fractional = np.flatnonzero(np.isin(rows, rows[values % 1 > 0]))
        fractional = fractional[np.argsort(rows[fractional], kind="stable")]
        for own in filter(len, np.split(fractional, np.flatnonzero(np.diff(rows[fractional])) + 1)):
            values[own] = round_to_total(values[own], int(total_of[rows[own[0]]]))
    columns.eliminate_zeros()
    return strata._replace(values=columns.tocsr()).observed()
