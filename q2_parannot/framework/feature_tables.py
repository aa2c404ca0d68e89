"""Sparse results as q2-types' feature tables."""

from collections.abc import Sequence

import biom
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_matrix


def feature_table(entries: pa.Table, sample_ids: Sequence[str]) -> biom.Table:
    """Entries are a feature, a sample ID and a value; repeats add up. Every sample is kept."""
    features, samples, values = entries.columns
    feature_ids = pc.unique(features).sort()
    places = (
        pc.index_in(features, feature_ids).to_numpy(),
        pc.index_in(samples, pa.array(sample_ids, pa.string())).to_numpy(),
    )
    matrix = coo_matrix(
        (values.to_numpy().astype(float), places), (len(feature_ids), len(sample_ids))
    )
    return biom.Table(matrix.tocsr(), feature_ids.to_pylist(), list(sample_ids))
