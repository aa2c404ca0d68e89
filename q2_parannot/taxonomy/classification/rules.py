"""The settings of a classification, and the reasons that it gives."""

from dataclasses import dataclass
from enum import Enum

from q2_parannot.errors import InputError, check_percentages

METHODS = LCA, BEST_HIT = ("lca", "best_hit")
_ABOVE_GENUS = ("family", "order", "class", "phylum")


class Reason(Enum):
    """Why a query's label goes no deeper."""

    SPECIES = "species_named"
    DISAGREEMENT = "hits_disagree"
    LINEAGES_END = "lineages_end"
    LOW_IDENTITY = "identity_too_low"
    TIE_CUT_OFF = "tie_cut_off"
    BETTER_HIT_UNKNOWN = "better_hit_has_unknown_taxid"
    NO_LINEAGE = "hits_have_no_lineage"
    WEAK_HITS = "hits_too_weak"
    NO_HITS = "no_hits"


@dataclass(frozen=True)
class Rules:
    top_percent: float
    min_consensus: float
    max_evalue: float
    min_identity: float
    min_coverage: float
    genus_min_identity: float
    species_min_identity: float
    rank_step: float | None  # by how much the cutoff falls at each rank above the genus, if any

    def identity_for(self, rank: str) -> float:
        """Give the lowest identity at which a hit can lend a query its name at a rank."""
        if self.rank_step and rank in _ABOVE_GENUS:
            return self.genus_min_identity - self.rank_step * (_ABOVE_GENUS.index(rank) + 1)
        return {"genus": self.genus_min_identity, "species": self.species_min_identity}.get(rank, 0)


def rules_for(
    program: str | None,
    method: str = LCA,
    top_percent: float | None = None,
    min_consensus: float | None = None,
    max_evalue: float = 1e-5,
    min_identity: float = 0.0,
    min_coverage: float = 50.0,
    genus_min_identity: float | None = None,
    species_min_identity: float | None = None,
) -> Rules:
    """Check the settings, and fill in those that depend on whether bases or amino acids aligned."""
    check_percentages(identity=min_identity, coverage=min_coverage)
    check_percentages(identity=genus_min_identity)
    check_percentages(identity=species_min_identity)
    if method == BEST_HIT:
        if top_percent is not None or min_consensus is not None:
            raise InputError(
                "top_percent and min_consensus belong to the method 'lca'. Leave them out, or "
                "choose that method."
            )
        top_percent, min_consensus = 0.0, 1.0
    # Marker genes differ little between taxa, and proteins much.
    near, genus, species = (2.0, 95.0, 99.0) if program == "blastn" else (10.0, 80.0, 95.0)
    species = species if species_min_identity is None else species_min_identity
    return Rules(
        top_percent=near if top_percent is None else top_percent,
        min_consensus=0.51 if min_consensus is None else min_consensus,
        max_evalue=max_evalue,
        min_identity=min_identity,
        min_coverage=min_coverage,
        genus_min_identity=min(genus, species)
        if genus_min_identity is None
        else genus_min_identity,
        species_min_identity=species,
        # Proteins align across whole domains, where the nearest hit says little.
        rank_step=None if program == "blastn" else 10.0,
    )
