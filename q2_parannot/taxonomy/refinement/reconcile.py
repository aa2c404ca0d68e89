"""From a taxonomy and BLAST hits to a decision, and a label, for every ASV."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from q2_parannot.blast.hits import BlastHits
from q2_parannot.errors import InputError, first_few
from q2_parannot.taxonomy.labels.label import Label, Style, detect_style
from q2_parannot.taxonomy.labels.table import TaxonomyTable
from q2_parannot.taxonomy.references import Reference
from q2_parannot.taxonomy.search.cutoffs import Cutoffs

from .candidates import Findings, find_candidates
from .decision import RESCUE, Status, decide
from .nomenclature import EXACT, SYNONYM, Nomenclature
from .relabel import ORIGINAL, relabel

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    mode: str = RESCUE
    lineage: str = ORIGINAL
    candidate: Cutoffs = field(default_factory=Cutoffs)
    species: Cutoffs = field(default_factory=lambda: Cutoffs(min_coverage=99.0))


class Outcome(NamedTuple):
    asv: str
    before: Label
    after: Label
    confidence: str  # of `before`
    findings: Findings
    genus_agreement: str
    status: Status
    searched: bool

    @property
    def changed(self) -> bool:
        return self.after.text != self.before.text


@dataclass(frozen=True)
class Reconciliation:
    settings: Settings
    style: Style
    outcomes: list[Outcome]
    only_in_sequences: list[str]

    @property
    def only_in_taxonomy(self) -> list[str]:
        return [outcome.asv for outcome in self.outcomes if not outcome.searched]

    @property
    def unknown_taxids(self) -> list[str]:
        return sorted(
            {taxid for outcome in self.outcomes for taxid in outcome.findings.unknown_taxids},
            key=int,
        )

    @property
    def new_labels(self) -> dict[str, str]:
        return {outcome.asv: outcome.after.text for outcome in self.outcomes if outcome.changed}


def check_overlap(sequence_ids: Collection[str], table: TaxonomyTable) -> None:
    if table.rows.keys().isdisjoint(sequence_ids):
        raise InputError(
            f"The sequences ({first_few(sequence_ids, 2)}) and the taxonomy "
            f"({first_few(table.rows, 2)}) "
            "have no ID in common. Give the taxonomy of these sequences."
        )


def reconcile(
    table: TaxonomyTable, hits: BlastHits, reference: Reference, settings: Settings
) -> Reconciliation:
    searched = dict.fromkeys(hits.queries()["qseqid"].to_pylist())
    check_overlap(searched, table)
    settings.candidate.check_covered_by(hits)
    findings = dict(find_candidates(hits, reference, settings.candidate))
    labels = {asv: Label.parse(text) for asv, text in table.labels.items()}
    style = detect_style(labels.values()) or reference.style
    pairs = [
        (labels[asv], found.lineage)
        for asv, found in findings.items()
        if found.lineage and asv in labels
    ]
    nomenclature = Nomenclature(labels.values(), pairs, reference)

    def outcome(asv: str, label: Label) -> Outcome:
        found, after = findings.get(asv) or Findings(), label
        hit = found.lineage
        agreement = nomenclature.genus_agreement(label.names, hit) if hit else ""
        status = decide(
            settings.mode, label.names, found, settings.species, agreement in (EXACT, SYNONYM)
        )
        if hit and status.replaces:
            if nomenclature.crosses_domains(label, hit):
                status = Status.DOMAIN_CONFLICT
            else:
                after = Label.parse(relabel(label, hit, settings.lineage, style, nomenclature))
        return Outcome(
            asv, label, after, table.confidence(asv), found, agreement, status, asv in searched
        )

    outcomes = [outcome(*item) for item in labels.items()]
    result = Reconciliation(
        settings, style, outcomes, [asv for asv in searched if asv not in labels]
    )
    for names, message in [
        (result.only_in_taxonomy, "ASVs have no sequence, and keep their labels"),
        (result.only_in_sequences, "sequences are not in the taxonomy, and are left out"),
        (
            result.unknown_taxids,
            "TaxIDs of candidate hits are missing (0) or unknown to the taxdump",
        ),
    ]:
        if names:
            logger.warning(f"{len(names):,} {message}: {first_few(names)}.")
    return result
