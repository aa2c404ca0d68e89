"""A hit's lineage, whether it came from a taxdump or from a label."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .labels.label import MAIN_RANKS
from .labels.names import Names, Species, key, members, present_names


class Taxon(NamedTuple):
    rank: str  # as NCBI spells it; "" if it is not known
    name: str
    taxid: str = ""


@dataclass(frozen=True)
class Lineage:
    """The taxa with real names that something lies in, from its domain down."""

    taxa: tuple[Taxon, ...]
    species: Species | None = None  # the last of the taxa, without any strain or authority

    @cached_property
    def names(self) -> Names:
        """The name at each of the seven main ranks."""
        above = (self.at(rank).name for rank in MAIN_RANKS[:-1])
        return *above, str(self.species or "")

    @cached_property
    def keys(self) -> frozenset[str]:
        """Every spelling by which the taxa above the species may go."""
        return frozenset().union(
            *(
                members(name) if rank == "genus" else present_names(name, rank)
                for rank, name, _ in self.taxa
                if rank != "species"
            )
        )

    @property
    def domain(self) -> str:
        return self.names[0]

    @property
    def species_key(self) -> tuple[str, str]:
        """What tells species apart. Two that share a binomial differ in their authorities."""
        authority = self.at("species").name.partition(" (ex ")[2]
        return self.domain, key(f"{self.species} {authority}")

    def at(self, rank: str) -> Taxon:
        """Find the taxon of a rank, which has no name if the lineage lacks one."""
        return next((taxon for taxon in self.taxa if rank == taxon.rank != ""), Taxon(rank, ""))

    def lies_in(self, other: "Lineage") -> bool:
        return self.taxa[: len(other.taxa)] == other.taxa

    def down_to(self, rank: str) -> "Lineage":
        """Cut the lineage below a rank that it has."""
        return Lineage(self.taxa[: self.taxa.index(self.at(rank)) + 1])
