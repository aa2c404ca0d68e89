"""MetaPhlAn's estimates of a clade's coverage from the reads on its markers."""

import numpy as np

STATISTICS = ("tavg_g", "tavg_l", "avg_g", "avg_l", "wavg_g", "wavg_l", "med")
POOLED = "pooled"  # all reads over all spans, from which MetaPhlAn 3 estimates its unknown share


def coverage(
    reads: np.ndarray, lengths: np.ndarray, spans: np.ndarray, statistic: str, stat_q: float
) -> float:
    """Estimate a clade's reads per base from the reads on each of its markers, in name order.

    Args:
        spans: The markers' lengths, less any allowance for the length of the reads.
        statistic: POOLED, or one of STATISTICS.
            "t" trims the outer markers and "w" winsorizes them; "_g"
            pools markers and "_l" averages them.
        stat_q: The share of the markers, at each end, that count as outer.
    """
    if not len(reads):
        return 0.0
    # Markers without reads differ in length, so the order of ties decides which are trimmed.
    by_reads = np.argsort(reads, kind="stable")
    reads, spans = reads[by_reads], spans[by_reads]
    rates = reads / spans
    outer = int(stat_q * len(reads))
    by_rate = np.argsort(rates, kind="stable")
    inner = by_rate[outer : len(reads) - outer]

    if statistic == POOLED:
        return float(reads.sum() / spans.sum())
    if statistic == "med":
        return float(np.median(rates[inner]))
    if statistic.startswith("avg") or not outer:
        return float(reads.sum() / lengths.sum() if statistic.endswith("_g") else rates.mean())
    if statistic == "tavg_g":
        return float(reads[inner].sum() / spans[inner].sum())
    if statistic == "tavg_l":
        return float(rates[inner].mean())
    if statistic == "wavg_g":
        return float(_winsorized(reads, outer).sum() / lengths.sum())
    return float(_winsorized(rates[by_rate], outer).mean())


def _winsorized(ascending: np.ndarray, outer: int) -> np.ndarray:
    # As in MetaPhlAn, the upper bound is the lowest of the values that it replaces.
    return ascending.clip(ascending[outer], ascending[-outer])
