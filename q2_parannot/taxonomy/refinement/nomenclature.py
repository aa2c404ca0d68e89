"""How one label's names relate to a hit's, which are often newer or differently drawn.

Each answer rests on the label, the hit and the reference, never on the study's other labels.
"""

from collections.abc import Collection, Iterable
from functools import lru_cache

from q2_parannot.taxonomy.labels.label import Label, Level
from q2_parannot.taxonomy.labels.names import FAMILY, key, members, present_names, stems
from q2_parannot.taxonomy.lineage import Lineage
from q2_parannot.taxonomy.references import Reference

# How a label's genus relates to a hit's. Only the first two are the same genus.
EXACT, SYNONYM, SUFFIX, DIFFERENT = "exact", "synonym", "suffix", "different"

_BIG_KINGDOMS = {"fungi", "metazoa", "viridiplantae"}


class Nomenclature:
    def __init__(
        self,
        labels: Collection[Label],
        pairs: Iterable[tuple[Label, Lineage]],
        reference: Reference,
    ) -> None:
        """Look up, all at once, the names of `labels` and those needed to compare `pairs`."""
        wanted = {name for label in labels for level in label.lineage for name in _loose(level)}
        wanted |= {key(label.species.genus) for label in labels if label.species}
        wanted |= {_former_binomial(label, hit) for label, hit in pairs}
        self._taxa = reference.taxa_named(wanted - {""})
        self._is_complete = reference.is_complete

    def understood(self, label: Label) -> Label:
        """Read a label again, knowing which of its names is a genus and which a host."""
        last = label.depth - 1
        if not label.is_ranked and last > 0:
            taxa = self._known({key(label.levels[last].name)}, label.domain)
            if any(taxon.taxa[-1].rank == "genus" for taxon in taxa):
                label = label.with_level(last, rank="genus")
        if label.species and (label.is_organelle or self._names_a_host(label)):
            ranks = [level.rank for level in label.levels]
            label = label.with_level(ranks.index("species"), name="")
        return label

    def genus_agreement(self, label: Label, hit: Lineage) -> str:
        """Compare the genera; return "" if the label has none."""
        ours, theirs = label.name_at("genus"), hit.at("genus").name
        if not ours:
            return ""
        if not theirs or self.crosses_domains(label, hit):  # plants and bacteria share some names
            return DIFFERENT
        if members(ours) & members(theirs):
            return EXACT
        former = self._taxa.get(_former_binomial(label, hit), [])
        synonyms = [*former, *self._known(members(ours), hit.domain)]
        if any(hit.lies_in(taxon) and taxon.at("genus").name for taxon in synonyms):
            return SYNONYM
        return SUFFIX if stems(ours) & stems(theirs) else DIFFERENT

    def crosses_domains(self, label: Label, hit: Lineage) -> bool:
        """Say whether the hit lies outside the label's domain or, for eukaryotes, its kingdom."""
        if not (label.domain and hit.domain):
            return False
        if label.domain != hit.domain:
            return True
        names = (present_names(level.name, "kingdom") for level in label.lineage)
        return bool(hit.keys & _BIG_KINGDOMS or self._is_complete) and any(
            spellings & _BIG_KINGDOMS and not spellings & hit.keys for spellings in names
        )

    def contradicts(self, label: Label, hit: Lineage) -> bool:
        """Say whether the hit lies outside the label's lineage, however that is spelt.

        A label's genus may have been renamed or split since, so there it is enough that the hit is
        in the same family. Otherwise the deepest name that the reference knows decides.
        """
        if label.is_organelle:
            return True
        if agreement := self.genus_agreement(label, hit):
            return agreement == DIFFERENT and not self._shares_family(label, hit)
        for level in reversed(label.lineage):
            if self._holds(_loose(level), hit):
                return False
            if not self._is_complete or self._known(_loose(level), hit.domain):
                return True
        return False

    def holds(self, level: Level, hit: Lineage) -> bool:
        """Say whether the hit is known to lie in the very taxon that a level names."""
        return bool(level.name) and self._holds(_exact(level), hit)

    def excludes(self, level: Level, hit: Lineage) -> bool:
        """Say whether the reference knows a level's taxon, and that the hit lies outside it."""
        spellings = _loose(level)
        return bool(self._known(spellings, hit.domain)) and not self._holds(spellings, hit)

    def _holds(self, spellings: set[str], hit: Lineage) -> bool:
        return bool(spellings & hit.keys) or any(map(hit.lies_in, self._known(spellings, "")))

    def _known(self, spellings: set[str], domain: str) -> list[Lineage]:
        taxa = (taxon for name in spellings for taxon in self._taxa.get(name, []))
        return [taxon for taxon in taxa if domain in ("", taxon.domain)]

    def _shares_family(self, label: Label, hit: Lineage) -> bool:
        ranks = [level.rank for level in label.levels]
        genus = ranks.index("genus")
        # Bare labels of an unusual shape do not say which level is the family.
        unusual = label.is_bare and "family" not in ranks
        families = [level for level in label.levels if level.rank == "family"]
        if unusual and genus:
            families.append(label.levels[genus - 1])
        if any(self._holds(_loose(family), hit) for family in families):
            return True
        relatives = self._known(_loose(label.levels[genus]), hit.domain)
        return any(
            taxon.at("family") == hit.at("family") for taxon in relatives if taxon.names[FAMILY]
        )

    def _names_a_host(self, label: Label) -> bool:
        """Say whether the species is of a genus that the reference knows only in another domain."""
        genus = label.species.genus if label.species else ""
        domains = {taxon.domain for taxon in self._known({key(genus)}, "")}
        is_own = bool(stems(genus) & stems(label.name_at("genus")))
        return bool(domains and label.domain) and label.domain not in domains and not is_own


@lru_cache(maxsize=2**16)
def _exact(level: Level) -> set[str]:
    return members(level.name) if level.rank == "genus" else present_names(level.name, level.rank)


@lru_cache(maxsize=2**16)
def _loose(level: Level) -> set[str]:
    """Give the keys of a level's name, and those of the names that it is a suffixed form of."""
    stemmed = (present_names(stem, level.rank) for stem in stems(level.name))
    return _exact(level).union(*stemmed) - {""}


def _former_binomial(label: Label, hit: Lineage) -> str:
    """Spell the hit's species as it would be named in the label's genus."""
    genus = label.name_at("genus")
    return key(f"{genus} {hit.species.epithet}") if genus and hit.species else ""
