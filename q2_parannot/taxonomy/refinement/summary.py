"""The summary page of a refinement."""

import shutil
from collections import Counter
from pathlib import Path

from q2_parannot.errors import first_few
from q2_parannot.report import write_report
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
_COLUMNS = [
    "ASV",
    "Before",
    "After",
    "Best hit",
    "Identity",
    "Coverage",
    "Tied species",
    "Decision",
]
_MOST_TIED_SHOWN = 6


def write_summary(evidence: Evidence, folder: Path) -> None:
    rows = list(evidence.rows())
    counts = Counter(row["Replacement_Status"] for row in rows)
    for name in DOWNLOADS:
        shutil.copyfile(evidence.folder / name, folder / name)
    write_report(
        folder,
        "taxonomy/refinement/summary.html",
        title="Taxonomy refinement",
        facts=evidence.facts,
        total=len(rows),
        changed=sum(row["Changed"] == "True" for row in rows),
        resolution={
            rank: [sum(bool(row[f"{when}_{rank}"]) for row in rows) for when in ("QIIME", "Final")]
            for rank in RANKS
        },
        statuses=[(status, counts[status.code]) for status in Status if counts[status.code]],
        columns=_COLUMNS,
        rows=[_cells(row) for row in sorted(rows, key=lambda row: row["Changed"] != "True")],
        downloads=DOWNLOADS,
        settings=_settings(evidence.facts),
    )


def _settings(facts: EvidenceFacts) -> dict[str, str]:
    settings, search = facts.settings, facts.search
    return {
        "Mode": f"{settings.mode}, with lineage = {settings.lineage}",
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


def _cells(row: dict[str, str]) -> list[str]:
    tied = row["BLAST_TiedSpecies"].replace("_", " ").split(";")
    tie = (
        f"{first_few(tied, _MOST_TIED_SHOWN)}\nShared: {row['BLAST_SharedTaxon'] or 'nothing'}"
        if len(tied) > 1
        else ""
    )
    return [
        row["ASV"],
        row["QIIME_Taxon_Original"],
        row["Final_Taxon"] if row["Changed"] == "True" else "unchanged",
        f"{row['BLAST_Top1_Species'].replace('_', ' ')}\n{row['BLAST_Top1_Accession']}".strip(),
        row["BLAST_Top1_Pident"] and f"{float(row['BLAST_Top1_Pident']):.1f}%",
        row["BLAST_Top1_Coverage"] and f"{row['BLAST_Top1_Coverage']}%",
        tie,
        f"{row['Replacement_Reason']}\n{row['Replacement_Status']}",
    ]
