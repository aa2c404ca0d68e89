"""The filter by identity that BLAST has only for blastn."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from .coverage import Alignment, with_coverage
from .options import SearchOptions


def with_identity(
    rows: pa.Table, query_lengths: pa.ChunkedArray, options: SearchOptions
) -> pa.Table:
    """Drop the alignments of too little identity from merged rows, and rank the subjects again.

    Only the subjects that one search would list are looked at, so more shards find no more.
    """
    is_listed = pc.less_equal(rows["rank"], options.search_depth(1))
    kept = rows.filter(pc.and_(is_listed, pc.greater_equal(rows["pident"], options.min_identity)))

    def ranked() -> Iterator[Alignment]:
        for query, of_query in groupby(kept.to_pylist(), itemgetter("query")):
            subjects = [
                with_coverage(of_subject, query_lengths[query].as_py(), None)
                for _, of_subject in groupby(of_query, itemgetter("rank"))
            ]
            # The sort is stable, so only a subject that has lost its best alignment moves.
            for rank, alignments in enumerate(sorted(subjects, key=_weakness), 1):
                score = max(row["score"] for row in alignments)
                yield from (row | {"rank": rank, "rank_score": score} for row in alignments)

    return pa.Table.from_pylist(list(ranked()), rows.schema)


def _weakness(alignments: list[Alignment]) -> tuple[float, int]:
    """Order subjects by their best E-value, and by score where that is too small to print."""
    evalue = min(row["evalue"] for row in alignments)
    return evalue, 0 if evalue else -max(row["score"] for row in alignments)
