"""The summary page of a BLAST search."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow as pa

from q2_parannot.files.tables import headed_rows, row_groups, rows_of
from q2_parannot.report import figures, given, write_report
from q2_parannot.report.downloads import write_download

from .hits import HITS_FILE, HITS_SCHEMA, QUERIES_FILE, BlastHits
from .search.restriction import Restriction

DOWNLOADS = {
    "best-hits.tsv": "the best alignment of each matched query",
    "queries.tsv": "every query, with its number of subjects",
}
_COLUMNS = "qseqid sseqid stitle ssciname pident qcovhsp length evalue bitscore".split()
_COMMONEST = 20
_MOST_ROWS = 10_000


def write_summary(hits: BlastHits, folder: Path) -> None:
    """Write the report on a search into `folder`: index.html, its figures and its downloads."""
    best = pa.concat_tables([HITS_SCHEMA.empty_table().select(_COLUMNS), *_best_hits(hits)])
    write_download(folder / "best-hits.tsv", [_COLUMNS, *rows_of(best)])
    write_download(folder / "queries.tsv", headed_rows(hits.folder / QUERIES_FILE))
    by_taxon = best["ssciname"].null_count < len(best)
    if len(best):
        names = [
            (taxon or "(no taxon)") if by_taxon else f"{subject} {title or ''}".strip()
            for subject, title, taxon in rows_of(best.select(["sseqid", "stitle", "ssciname"]))
        ]
        figures.draw_counts(
            folder / "commonest.svg", Counter(names).most_common(_COMMONEST), "Queries"
        )
        _draw_quality(folder, best["pident"].to_numpy(), best["qcovhsp"].to_numpy())
    facts = hits.facts
    write_report(
        folder,
        "blast/summary.html",
        title="BLAST search",
        facts=facts,
        cautions=facts.search.restriction.warnings() if facts.search.restriction else [],
        matched=len(best),
        drawn=min(len(best), figures.MOST_POINTS),
        median_identity=np.median(best["pident"]) if len(best) else None,
        by_taxon=by_taxon,
        rows=list(map(_cells, rows_of(best[:_MOST_ROWS]))),
        downloads=DOWNLOADS,
        settings={
            "Options": given(asdict(facts.search.options)),
            "Taxa": _taxa(facts.search.restriction),
            "Searched": f"{facts.search.searched.sequences:,} sequences",
            "BLAST+": facts.search.blast,
            "Database SHA-256": facts.database.sha256,
        },
    )


def _taxa(restriction: Restriction | None) -> str:
    if restriction is None:
        return "all"
    kinds = {"Within": restriction.include, "Without": restriction.exclude}
    return " ".join(f"{kind} {'; '.join(map(str, taxa))}." for kind, taxa in kinds.items() if taxa)


def _best_hits(hits: BlastHits) -> Iterator[pa.Table]:
    """Yield tables of each query's first row, which is its best."""
    last = None
    for table in row_groups(hits.folder / HITS_FILE, _COLUMNS):
        queries = table["qseqid"].to_numpy()
        yield table.filter(queries != np.concatenate([[last], queries[:-1]]))
        last = queries[-1]


def _draw_quality(folder: Path, identity: np.ndarray, coverage: np.ndarray) -> None:
    lowest = min(95, np.floor(identity.min()))
    with figures.figure(folder / "identity.svg", 4.6, 2.6) as axes:
        axes.hist(identity, np.linspace(lowest, 100, 41).tolist(), color=figures.ACCENT, rwidth=0.9)
        axes.set(xlabel="Identity (%)", ylabel="Queries")
        axes.locator_params("y", integer=True)
    drawn = figures.some_points(len(identity))
    with figures.figure(folder / "coverage.svg", 4.6, 2.6) as axes:
        figures.draw_points(axes, identity[drawn], coverage[drawn], figures.ACCENT, len(drawn))
        axes.set(xlabel="Identity (%)", ylabel="Query covered (%)", ylim=(0, 104))


def _cells(row: tuple) -> list[str]:
    query, subject, title, taxon, identity, coverage, _, evalue, bits = row
    names = (text[:100] for text in (query, subject, title or "", taxon or ""))
    return [*names, f"{identity:.1f}%", f"{coverage}%", f"{evalue:.2g}", f"{bits:g}"]
