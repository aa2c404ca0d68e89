"""Between q2-types' feature tables and ours."""

import biom

from ..abundances import Abundances


def from_biom(table: biom.Table) -> Abundances:
    features, samples = (table.ids(axis).tolist() for axis in ("observation", "sample"))
    values = table.matrix_data.tocsr(copy=True)
    values.resize(len(features), len(samples))  # BIOM gives an empty table no shape
    return Abundances(features, samples, values)


def to_biom(table: Abundances) -> biom.Table:
    return biom.Table(table.values, list(table.features), list(table.samples))
