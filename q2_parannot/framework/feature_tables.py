"""Sparse results as q2-types' feature tables."""

from collections.abc import Sequence

import biom
import pyarrow as pa
import pyarrow.compute as pc
from q2_types.feature_table import BIOMV210Format
from scipy.sparse import coo_matrix

from .. import __version__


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


def stamped(table: biom.Table, stamp: str) -> BIOMV210Format:
    """A table whose ID names its database. Written here because q2-types would drop the ID."""
    table.table_id = stamp
    file = BIOMV210Format()
    with file.open() as hdf5:
        table.to_hdf5(hdf5, generated_by=f"q2-parannot {__version__}")
    return file
