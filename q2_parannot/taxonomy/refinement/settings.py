"""The settings of a refinement, and the constants of the margin rule."""

from collections.abc import Callable
from dataclasses import dataclass, field

from q2_parannot.errors import InputError, check_percentages
from q2_parannot.taxonomy.search.cutoffs import Cutoffs

from .relabel import ORIGINAL

MODES = RESCUE, TOP1_RESCUE, SAME_GENUS = (
    "species_missing_rescue",
    "species_missing_top1_rescue",
    "same_genus_only",
)
SPECIES_CUTOFFS = Cutoffs(min_coverage=99.0)  # QIIME_blast's

MOST_SPECIES_DIFFERENCES = 0.005  # as a share of the ASV's letters
MARGIN_FACTOR = 2  # every other species needs over so many times the best one's differences
UNALIGNED_DIFFERENCE = 0.4  # what a letter at an unaligned end of the ASV counts for


@dataclass(frozen=True)
class Settings:
    mode: str = RESCUE
    lineage: str = ORIGINAL
    candidate: Cutoffs = field(default_factory=Cutoffs)
    species: Cutoffs = SPECIES_CUTOFFS
    species_margin: bool = True
    genus_level: int | None = None  # of the study's labels, if they have no prefixes

    def could_give_genus(self, differences: int, length: int) -> bool:
        """Say whether a hit is as close, over the whole ASV, as a species' alignment must be."""
        return 100 * (1 - differences / length) >= self.species.min_identity - 1e-9


def species_cutoffs(
    candidate: Cutoffs,
    min_identity: float | None,
    min_coverage: float | None,
    max_evalue: float | None,
) -> Cutoffs:
    """Settle the species cutoffs. One that is None is the usual, or the candidates' if stricter.

    Raises:
        InputError: One is looser than the candidates', so that it would do nothing.
    """

    def settled(name: str, given: float | None, stricter: Callable[[float, float], float]) -> float:
        limit = getattr(candidate, name)
        if given is None:
            return stricter(getattr(SPECIES_CUTOFFS, name), limit)
        if stricter(given, limit) != given:
            raise InputError(
                f"The cutoff species_{name} ({given:g}) is looser than {name} ({limit:g}), so it "
                f"would do nothing: only a candidate can name a species. Loosen {name} too."
            )
        return given

    check_percentages(identity=min_identity, coverage=min_coverage)
    return Cutoffs(
        min_identity=settled("min_identity", min_identity, max),
        min_coverage=settled("min_coverage", min_coverage, max),
        max_evalue=settled("max_evalue", max_evalue, min),
    )
