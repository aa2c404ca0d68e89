"""Assignments as a feature table."""

import pyarrow as pa
from q2_types.feature_table import BIOMV210Format

from ...framework.feature_tables import feature_table, stamped
from ..assignments import KOAssignments


def count_kos(assignments: KOAssignments) -> BIOMV210Format:
    """How many records of each sample carry each KO."""
    columns = ["KO", "sample_id"]
    schema = pa.schema({"KO": pa.string(), "sample_id": pa.string(), "KO_count": pa.int64()})
    counts = (
        calls.group_by(columns).aggregate([("KO", "count")])
        for calls in assignments.calls(*columns)
    )
    entries = pa.concat_tables(
        [schema.empty_table(), *(part.select(schema.names) for part in counts)]
    )
    table = feature_table(entries, [sample["sample_id"] for sample in assignments.samples])
    return stamped(table, assignments.stamp)
