"""Assignments as a feature table."""

import biom
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from q2_types.feature_table import BIOMV210Format
from scipy.sparse import coo_matrix

from ... import __version__
from ..assignments import KOAssignments


def count_kos(assignments: KOAssignments) -> BIOMV210Format:
    """How many records of each sample carry each KO."""
    samples = pa.array([sample["sample_id"] for sample in assignments.samples])
    kos = assignments.kos["KO"]
    places = [np.empty((2, 0), np.int32)]
    for calls in assignments.calls("KO", "sample_id"):
        places.append(
            np.array([pc.index_in(calls["KO"], kos), pc.index_in(calls["sample_id"], samples)])
        )
    rows, columns = np.hstack(places)
    called, rows = np.unique(rows, return_inverse=True)
    counts = coo_matrix((np.ones(len(rows)), (rows, columns)), shape=(len(called), len(samples)))
    table = biom.Table(counts.tocsr(), kos.take(called).to_pylist(), samples.to_pylist())
    # Written here because q2-types would drop the ID, which names the database.
    table.table_id = assignments.stamp
    file = BIOMV210Format()
    with file.open() as hdf5:
        table.to_hdf5(hdf5, generated_by=f"q2-parannot {__version__}")
    return file
