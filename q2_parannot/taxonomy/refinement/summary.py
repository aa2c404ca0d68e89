"""The summary page of a refinement."""

from collections import Counter
from collections.abc import Callable, Container
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from q2_parannot.abundances import Abundances
from q2_parannot.errors import InputError, first_few
from q2_parannot.files.tables import read_rows
from q2_parannot.report import Cell, charts, write_report
from q2_parannot.report.downloads import write_download
from q2_parannot.taxonomy.labels.names import RANKS
from q2_parannot.taxonomy.search.cutoffs import Cutoffs

from .decision import Status
from .evidence import (
    CHANGED_FILE,
    EVIDENCE_FILE,
    REPORT_FILE,
    TAXONOMY_FILE,
    Evidence,
    EvidenceFacts,
)

DOWNLOADS = {
    EVIDENCE_FILE: "every ASV, with all its evidence",
    CHANGED_FILE: "the same, for the labels that changed",
    TAXONOMY_FILE: "the final name at each rank",
    REPORT_FILE: "counts and settings",
}
_COLUMN_WIDTHS = {
    "ASV": 10,
    "Label": 26,
    "Best hit": 12,
    "Match": 9,
    "Next best": 21,
    "Decision": 19,
}
_MOST_TIED_SHOWN = 6

Row = dict[str, str]  # of the evidence table


class RankCounts(NamedTuple):
    """How many ASVs, or reads, have a name at one rank."""

    before: float
    after: float
    filled: float
    renamed: float


def reads_by_asv(table: Abundances, asvs: Container[str]) -> dict[str, float]:
    """Add up each ASV's reads, refusing a table with features that the taxonomy lacks."""
    if unknown := [name for name in table.features if name not in asvs]:
        raise InputError(
            f"The taxonomy lacks {len(unknown):,} of the table's features, such as "
            f"{first_few(unknown, 3)}. Give the table of these ASVs."
        )
    totals = np.asarray(table.values.sum(axis=1)).ravel().tolist()
    return dict(zip(table.features, totals, strict=True))


def write_summary(evidence: Evidence, folder: Path, table: Abundances | None = None) -> None:
    """Write the page and its downloads. With a table, the commonest ASVs come first."""
    rows = list(evidence.rows())
    reads = reads_by_asv(table, {row["ASV"] for row in rows}) if table else {}
    total_reads = sum(reads.values())
    rows.sort(key=lambda row: (-reads.get(row["ASV"], 0), row["Changed"] != "True"))
    columns, cells = dict(_COLUMN_WIDTHS), list(map(_cells, rows))
    if total_reads:
        columns["Reads"] = 6
        for row, own in zip(rows, cells, strict=True):
            count = reads.get(row["ASV"], 0)
            own.append(f"{count:,.0f}\n{count / total_reads:.2%}")
    counts = Counter(row["Replacement_Status"] for row in rows)
    for name in DOWNLOADS:
        write_download(folder / name, read_rows(evidence.folder / name))
    statuses = {status: counts[status.code] for status in Status if counts[status.code]}
    asvs, weighed = _by_rank(rows, lambda _: 1), _by_rank(rows, lambda asv: reads.get(asv, 0))
    restriction = evidence.facts.search.restriction
    write_report(
        folder,
        "taxonomy/refinement/summary.html",
        restriction.warnings() if restriction else [],
        title="Taxonomy refinement",
        facts=evidence.facts,
        total=len(rows),
        total_reads=total_reads,
        changed=sum(row["Changed"] == "True" for row in rows),
        asvs=asvs,
        reads=weighed,
        charts={
            "asvs": _resolution(asvs, len(rows), "ASVs with a name"),
            "reads": _resolution(weighed, total_reads, "Reads on ASVs with a name"),
            "decisions": _decisions(statuses) if statuses else None,
        },
        columns=columns,
        rows=cells,
        downloads=DOWNLOADS,
        settings=_settings(evidence.facts),
    )


def _by_rank(rows: list[Row], weight_of: Callable[[str], float]) -> dict[str, RankCounts]:
    counts = {}
    for rank in RANKS:
        names = [
            (row[f"QIIME_{rank}"], row[f"Final_{rank}"], weight_of(row["ASV"])) for row in rows
        ]
        counts[rank] = RankCounts(
            before=sum(weight for old, _, weight in names if old),
            after=sum(weight for _, new, weight in names if new),
            filled=sum(weight for old, new, weight in names if new and not old),
            renamed=sum(weight for old, new, weight in names if old and new != old),
        )
    return counts


def _resolution(counts: dict[str, RankCounts], total: float, title: str) -> charts.Chart:
    before, after, *_ = np.transpose(list(counts.values())) / (total or 1)
    series = {"Before": (before.tolist(), charts.MUTED), "After": (after.tolist(), charts.ACCENT)}
    names = ["Domain", *list(counts)[1:]]
    return charts.counts(names, series, title, beside=True, format_=".1%")


def _decisions(statuses: dict[Status, int]) -> charts.Chart:
    kinds = {"Label kept": (False, charts.MUTED), "From BLAST": (True, charts.ACCENT)}
    series = {
        name: (
            [n if status.replaces == replaces else None for status, n in statuses.items()],
            color,
        )
        for name, (replaces, color) in kinds.items()
    }
    reasons, codes = zip(*((status.reason, status.code) for status in statuses), strict=True)
    return charts.counts(reasons, series, "ASVs", hovers=codes)


def _cells(row: Row) -> list[Cell]:
    best = [row["BLAST_Top1_Species"].replace("_", " "), row["BLAST_Top1_Accession"]]
    match = [
        _differences(row["BLAST_Top1_Differences"]),
        row["BLAST_Top1_Pident"] and f"{float(row['BLAST_Top1_Pident']):.1f}% identity",
        row["BLAST_Top1_Coverage"] and f"{row['BLAST_Top1_Coverage']}% coverage",
    ]
    tied = row["BLAST_TiedSpecies"].replace("_", " ").split(";")
    rivals = [
        row["BLAST_RunnerUp_Species"].replace("_", " "),
        _differences(row["BLAST_RunnerUp_Differences"]),
    ]
    if len(tied) > 1:
        rivals = [
            f"Tied: {first_few(tied, _MOST_TIED_SHOWN)}",
            f"Shared: {row['BLAST_SharedTaxon'] or 'nothing'}",
        ]
    if row["BLAST_BetterUnnamedHit"] and row["BLAST_Top1_Species"]:
        rivals.insert(0, f"Better, without a species: {row['BLAST_BetterUnnamedHit']}")
    return [
        row["ASV"],
        _changes(row["QIIME_Taxon_Original"], row["Final_Taxon"]),
        *("\n".join(filter(None, lines)) for lines in (best, match, rivals)),
        [("span", f"{row['Replacement_Reason']}\n"), ("code", row["Replacement_Status"])],
    ]


def _differences(count: str) -> str:
    return count and f"{count} difference{'' if count == '1' else 's'}"


def _changes(before: str, after: str) -> Cell:
    """Show a label once, with the levels that it lost struck out and those it gained marked."""
    if before == after:
        return before
    pieces = []
    for old, new in zip_longest(before.split(";"), after.split(";"), fillvalue=""):
        old, new = old.strip(), new.strip()
        if old == new:
            pieces.append(("span", new))
        else:
            if old and not new.startswith(old):  # a bare prefix was no name
                pieces += [("del", old), ("span", " ")]
            pieces.append(("ins", new))
        pieces.append(("span", "; "))
    return pieces[:-1]


def _settings(facts: EvidenceFacts) -> dict[str, str]:
    settings, search = facts.settings, facts.search
    return {
        "Mode": f"{settings.mode}, with lineage = {settings.lineage}",
        "Margin rule": "on" if settings.species_margin else "off",
        "Candidate cutoffs": _described(settings.candidate),
        "Species cutoffs": _described(settings.species),
        "Label style": facts.label_style,
        "Search": f"BLAST+ {search.blast}, {search.searched.sequences:,} references",
        "Database SHA-256": facts.database.sha256,
    }


def _described(cutoffs: Cutoffs) -> str:
    return (
        f"identity ≥ {cutoffs.min_identity}%, coverage ≥ {cutoffs.min_coverage}%, "
        f"E-value ≤ {cutoffs.max_evalue}"
    )
