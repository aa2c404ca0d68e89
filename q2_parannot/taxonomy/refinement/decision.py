"""QIIME_blast's rules for whether BLAST's species replaces a label. The first that applies wins."""

from enum import Enum

from q2_parannot.taxonomy.labels.names import GENUS, SPECIES, Names
from q2_parannot.taxonomy.search.cutoffs import Cutoffs

from .candidates import Findings

MODES = RESCUE, TOP1_RESCUE, SAME_GENUS = (
    "species_missing_rescue",
    "species_missing_top1_rescue",
    "same_genus_only",
)


class Status(Enum):
    """Each has its name in the tables, and a sentence for people."""

    NO_SPECIES = "qiime_retained_no_blast_species", "No candidate hit names a species."
    CUTOFF_FAIL = (
        "qiime_retained_blast_cutoff_fail",
        "The best hit falls short of the species cutoffs.",
    )
    AMBIGUOUS = "qiime_retained_ambiguous_blast", "Several species match equally well."
    RESOLVED = "qiime_retained_resolved_species", "The label already has a species."
    RESCUED = (
        "blast_species_rescued_missing_qiime_species",
        "The label had no species, and one matches best.",
    )
    TOP1_AMBIGUOUS = (
        "blast_top1_species_rescued_ambiguous_missing_qiime_species",
        "The label had no species; this is the first of several that match equally well.",
    )
    TOP1_RESCUED = (
        "blast_top1_species_rescued_missing_qiime_species",
        "The label had no species, and one matches best.",
    )
    REPLACED = (
        "blast_species_replaced_same_genus",
        "One species matches best, and it is in the label's genus.",
    )
    GENUS_MISMATCH = "qiime_retained_genus_mismatch", "The best hit is in another genus."
    NO_GENUS = "qiime_retained_no_resolved_genus_match", "The label has no genus to agree with."
    # Two cases to which QIIME_blast had no answer.
    UNKNOWN_TAXID = (
        "qiime_retained_unknown_taxid",
        "The best hit has no TaxID, or one that the taxdump lacks.",
    )
    DOMAIN_CONFLICT = (
        "qiime_retained_domain_conflict",
        "The best hit is outside the label's domain or kingdom.",
    )

    def __init__(self, code: str, reason: str) -> None:
        self.code, self.reason = code, reason

    @property
    def replaces(self) -> bool:
        return self.code.startswith("blast_")


def decide(
    mode: str, names: Names, findings: Findings, species_cutoffs: Cutoffs, same_genus: bool
) -> Status:
    if findings.outranked_by_unknown:
        return Status.UNKNOWN_TAXID
    if findings.lineage is None:
        return Status.NO_SPECIES
    if not findings.top[0].hit.passes(species_cutoffs):
        return Status.CUTOFF_FAIL
    if mode != TOP1_RESCUE and findings.ambiguous:
        return Status.AMBIGUOUS
    if mode == SAME_GENUS:
        if same_genus:
            return Status.REPLACED
        return Status.GENUS_MISMATCH if names[GENUS] else Status.NO_GENUS
    if names[SPECIES]:
        return Status.RESOLVED
    if mode == RESCUE:
        return Status.RESCUED
    return Status.TOP1_AMBIGUOUS if findings.ambiguous else Status.TOP1_RESCUED
