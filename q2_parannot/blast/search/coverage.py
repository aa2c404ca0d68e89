"""How much of a translated query its alignments cover, worked out from their bases.

BLAST 2.12 divides an alignment's amino acids by the query's bases, which gives a third of the
truth. Its filter divides by the length of the reading frame, which admits slightly too much.
"""

from collections.abc import Iterable
from typing import Any

Alignment = dict[str, Any]  # a row of a table of hits


def with_coverage(
    alignments: Iterable[Alignment], query_length: int, lowest: float | None
) -> list[Alignment]:
    """Set `qcovhsp` and `qcovs` in the alignments of one query with one subject.

    Those that cover less than the `lowest` percentage are dropped first.
    """
    kept = [row for row in alignments if _percent(len(_bases(row)), query_length) >= (lowest or 0)]
    covered = reached = 0
    for bases in sorted(map(_bases, kept), key=lambda bases: bases.start):
        covered += max(0, bases.stop - max(bases.start, reached))
        reached = max(reached, bases.stop)
    together = int(_percent(covered, query_length))
    return [
        row | {"qcovhsp": int(_percent(len(_bases(row)), query_length)), "qcovs": together}
        for row in kept
    ]


def _bases(alignment: Alignment) -> range:
    first, last = sorted([int(alignment["qstart"]), int(alignment["qend"])])  # on either strand
    return range(first, last + 1)


def _percent(letters: int, query_length: int) -> float:
    """Work out the number that BLAST's other programs filter by, and print without its decimals.

    They round to the nearest percent, but never up to 100.
    """
    exact = 100 * letters / query_length
    return exact + 0.5 if exact < 99 else exact
