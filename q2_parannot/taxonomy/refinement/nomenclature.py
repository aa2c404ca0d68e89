"""How a study's names relate to the reference's, which are often newer or differently drawn."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from q2_parannot.taxonomy.labels.label import Label
from q2_parannot.taxonomy.labels.names import (
    FAMILY,
    GENUS,
    PHYLUM,
    SPECIES,
    TOP,
    Names,
    key,
    split_species,
    stems,
)
from q2_parannot.taxonomy.references import Lineage, Reference, domain_of

# How a label's genus relates to a hit's. Only the first two are the same genus.
EXACT, SYNONYM, SUFFIX, DIFFERENT = "exact", "synonym", "suffix", "different"


class Nomenclature:
    def __init__(
        self,
        labels: Collection[Label],
        pairs: Iterable[tuple[Label, Lineage]],
        reference: Reference,
    ) -> None:
        """`labels` are the whole study's, and `pairs` those that will be compared with a hit."""
        distinct = {label.names for label in labels}
        wanted = {
            spelling
            for names in distinct
            for name in names[:SPECIES]
            for spelling in (key(name), *stems(name))
        }
        wanted |= {key(label.kingdom) for label in labels}
        wanted |= {_former_binomial(label.names, hit) for label, hit in pairs}
        self._taxa = reference.taxa_named(wanted - {""})

        self._used: set[tuple[str, int, str]] = set()
        self._parents: defaultdict[tuple[str, int, str], set[str]] = defaultdict(set)
        self._aliases: defaultdict[tuple[str, int, str], Counter[str]] = defaultdict(Counter)
        for names in distinct:
            domain = domain_of(names[TOP])
            for rank in filter(names.__getitem__, range(PHYLUM, GENUS)):
                self._used.add((domain, rank, key(names[rank])))
                self._parents[domain, rank, key(names[rank + 1])].add(names[rank])
                # A study's orders and classes may be drawn wider than the reference's, and their
                # members show how. Its families are taken at their word.
                for counterpart in set(
                    self._counterparts(names, rank)[: 1 if rank == FAMILY else None]
                ):
                    self._aliases[domain, rank, key(counterpart)][names[rank]] += 1

    def genus_agreement(self, names: Names, hit: Lineage) -> str:
        genus = names[GENUS]
        if not (genus and hit.names[GENUS]):
            return DIFFERENT if genus else ""
        if self._outside_top(names[TOP], hit):  # plants and bacteria share some genus names
            return DIFFERENT
        if key(genus) == key(hit.names[GENUS]):
            return EXACT
        if self._contains(key(genus), hit, GENUS) or self._contains(
            _former_binomial(names, hit), hit, SPECIES
        ):
            return SYNONYM
        return SUFFIX if stems(genus) & stems(hit.names[GENUS]) else DIFFERENT

    def crosses_domains(self, label: Label, hit: Lineage) -> bool:
        """Whether the hit lies outside the label's domain or, for eukaryotes, its kingdom."""
        kingdom = label.kingdom if hit.names[TOP] == "Eukaryota" else ""
        return self._outside_top(label.names[TOP], hit) or self._outside_top(kingdom, hit)

    def _outside_top(self, top: str, hit: Lineage) -> bool:
        if not (top and hit.names[TOP]):
            return False
        if domain_of(top) != hit.names[TOP]:
            return True
        if key(top) in ("eukaryota", "eukarya", *hit.path) or self._contains(key(top), hit):
            return False
        return bool(hit.kingdom or self._taxa.get(key(top)))

    def upper_ranks(self, names: Names, hit: Lineage, genus: str) -> list[str | None]:
        """Phylum to family for a label that is given the hit's species, in the study's own names.

        None where the study has no name of its own, so that the hit's should be used.
        """
        kept = self._ranks_to_keep(names, hit)
        domain, child = hit.names[TOP], genus
        chosen: list[str | None] = []
        for rank in range(FAMILY, TOP, -1):
            name = (
                names[rank]
                if rank in kept
                else self._usual_parent(domain, rank, child, hit) or self._alias(domain, rank, hit)
            )
            chosen.insert(0, name)
            child = name or hit.names[rank]
        return chosen

    def _ranks_to_keep(self, names: Names, hit: Lineage) -> list[int]:
        resolved = [rank for rank in range(PHYLUM, GENUS) if names[rank]]
        if self.genus_agreement(names, hit) in (EXACT, SYNONYM, SUFFIX):
            return resolved
        # Above a taxon that holds the hit, the study's classification holds it too.
        deepest_holding = max(
            (rank for rank in resolved if self._contains(key(names[rank]), hit)), default=TOP
        )
        outside = [
            rank for rank in resolved if rank > deepest_holding and self._excludes(names, rank, hit)
        ]
        return [rank for rank in resolved if rank < min(outside, default=GENUS)]

    def _contains(self, name_key: str, hit: Lineage, rank: int = TOP) -> bool:
        """Whether the hit lies in a taxon of that name, which is resolved to `rank` at least."""
        return any(
            hit.lies_in(taxon) and taxon.names[rank] for taxon in self._taxa.get(name_key, ())
        )

    def _excludes(self, names: Names, rank: int, hit: Lineage) -> bool:
        """For a taxon not known to hold the hit: whether the reference shows that it does not."""
        domain = hit.names[TOP]
        if not hit.names[rank] or self._alias(domain, rank, hit) == names[rank]:
            return False
        if self._known(names[rank], domain):
            return True
        if counterparts := self._counterparts(names, rank):
            return key(hit.names[rank]) not in map(key, counterparts)
        # Failing that, the rest of the study may show what the reference calls this taxon.
        others = {
            name
            for (_, at, name), votes in self._aliases.items()
            if at == rank and names[rank] in votes
        }
        return bool(others) and key(hit.names[rank]) not in others

    def _known(self, name: str, domain: str) -> list[Lineage]:
        taxa = self._taxa.get(key(name), ())
        return [taxon for taxon in taxa if domain in ("", taxon.names[TOP])]

    def _counterparts(self, names: Names, rank: int) -> list[str]:
        """Where the reference puts each known name of a label, from this rank downwards."""
        domain = domain_of(names[TOP])
        counterparts: list[str] = []
        for name in names[rank:SPECIES]:
            if not name or name.startswith("["):  # brackets mark a name known to be misapplied
                continue
            taxa = self._known(name, domain) or [
                taxon for stem in stems(name) for taxon in self._known(stem, domain)
            ]
            if len(found := {taxon.names[rank] for taxon in taxa} - {""}) == 1:
                counterparts += found
        return counterparts

    def _usual_parent(self, domain: str, rank: int, child: str, hit: Lineage) -> str | None:
        """Where the study puts this taxon, if always in one place."""
        parents = self._parents.get((domain, rank, key(child)), set()) if child else set()
        if len(parents) != 1:
            return None
        [parent] = parents
        # Genera such as Clostridium are scattered over families, so one sighting proves little.
        misplaced = (
            rank == FAMILY and self._known(parent, domain) and not self._contains(key(parent), hit)
        )
        return None if misplaced else parent

    def _alias(self, domain: str, rank: int, hit: Lineage) -> str | None:
        """The study's name for the hit's taxon, such as Firmicutes for Bacillota."""
        votes = self._aliases.get((domain, rank, key(hit.names[rank])))
        if not votes or (domain, rank, key(hit.names[rank])) in self._used:
            return None
        return max(sorted(votes), key=votes.__getitem__)


def _former_binomial(names: Names, hit: Lineage) -> str:
    """The hit's species as it would be named in the label's genus."""
    return key(f"{names[GENUS]} {split_species(hit.names[SPECIES])[1]}") if names[GENUS] else ""
