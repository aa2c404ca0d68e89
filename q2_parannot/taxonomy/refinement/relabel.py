"""Writing a hit's species, or only its genus, into a label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from q2_parannot.taxonomy.labels.label import Label, Level
from q2_parannot.taxonomy.labels.names import key, stems
from q2_parannot.taxonomy.labels.style import Slot, Style
from q2_parannot.taxonomy.lineage import Lineage, Taxon

from .nomenclature import Nomenclature

LINEAGES = ORIGINAL, BLAST = ("original", "blast")

Path = tuple[Level, ...]  # the levels of a label, from the top down to some name


class StudyTree:
    """A study's own classification, which new labels extend and never contradict.

    A label keeps everything down to its last name, and gains only the levels below that. They
    come from the study's path to the deepest taxon that holds the hit, and then from the hit. A
    name that the study has in another place is left out, as it would gain a second parent.
    """

    def __init__(self, labels: Iterable[Label], style: Style, nomenclature: Nomenclature) -> None:
        self._style, self._nomenclature = style, nomenclature
        self._paths: Counter[Path] = Counter()
        self._below: defaultdict[tuple[str, ...], set[Path]] = defaultdict(set)
        self._names: set[tuple[str, str, str]] = set()
        # Genera such as Segatella, whose species the study files under an older one.
        self._absorbed: set[str] = set()
        for label in labels:
            self._add(label)

    def extend(self, label: Label, hit: Lineage) -> Label:
        """Give a label the hit's species or, if the hit ends there, its genus.

        The new label becomes part of the tree. It is the old one if there is nothing to add.
        """
        stem = self._style.stem(label, hit.domain)
        stem = replace(stem, levels=self._path_towards(hit, stem.levels))
        levels = list(stem.levels)
        *slots, _ = self._style.slots_below(stem, hit.domain)
        for slot in slots:
            taxon = _taxon_for(slot, hit, self._style)
            if self._may_add(taxon, slot, hit):
                levels.append(_written(slot, taxon, self._style, levels))
            elif stem.is_ranked:  # so that the levels below keep their places
                levels.append(_level(slot, "", "", self._style, levels))
        new = _finished(label, replace(stem, levels=tuple(levels)), hit, self._style)
        self._add(new)
        return new

    def _add(self, label: Label) -> None:
        for depth, level in enumerate(label.levels[: label.depth], 1):
            if not level.name:
                continue
            path = label.levels[:depth]
            if path not in self._paths:
                self._names.add(
                    (label.domain, level.rank if label.is_ranked else "", key(level.name))
                )
                for above in range(depth):
                    self._below[_spelling(path[:above])].add(path)
            self._paths[path] += 1
        genus, species = label.name_at("genus"), label.species
        if genus and species and stems(genus).isdisjoint(stems(species.genus)):
            self._absorbed.add(key(species.genus))

    def _path_towards(self, hit: Lineage, kept: Path) -> Path:
        """Follow the study's labels on from `kept`, to the deepest taxon that holds the hit."""

        def fits(path: Path) -> bool:
            whole = Label(path, is_ranked=True)
            return (
                self._nomenclature.holds(path[-1], hit)
                # SILVA repeats a name down the ranks that it has no name for.
                and path[-1].name not in (level.name for level in path[:-1])
                and not whole.is_organelle
                and not self._nomenclature.crosses_domains(whole, hit)
                and not any(self._nomenclature.excludes(level, hit) for level in path[len(kept) :])
            )

        paths = sorted(filter(fits, self._below[_spelling(kept)]))
        best = max(paths, key=lambda path: (len(path), self._paths[path]), default=kept)
        return kept + best[len(kept) :]

    def _may_add(self, taxon: Taxon, slot: Slot, hit: Lineage) -> bool:
        if slot.rank == "domain":  # which has no parent
            return bool(taxon.name)
        if not taxon.name or (slot.rank == "genus" and key(taxon.name) in self._absorbed):
            return False
        ranks = (slot.rank, "")
        return not any((hit.domain, rank, key(taxon.name)) in self._names for rank in ranks)


def overwritten(label: Label, hit: Lineage, style: Style) -> Label:
    """Take the hit's names below the top, as QIIME_blast does. Ranks that it lacks stay."""
    stem = style.stem(label, hit.domain)
    levels = list(stem.levels)
    *slots, _ = style.slots_below(stem, hit.domain)
    for slot in slots:
        levels.append(_level(slot, "", "", style, levels))
    for place, level in enumerate(levels):
        slot = Slot(level.prefix, level.rank)
        taxon = _taxon_for(slot, hit, style)
        if slot.rank == "genus" and hit.species and not taxon.name:
            # Some species, like "[Clostridium] innocuum", are in no genus but that of their name.
            taxon = Taxon("genus", hit.species.genus)
        stays = level.name and slot.rank in ("domain", "kingdom")
        if taxon.name and not stays:
            levels[place] = _written(slot, taxon, style, levels[:place])
    return _finished(label, replace(stem, levels=tuple(levels)), hit, style)


def _taxon_for(slot: Slot, hit: Lineage, style: Style) -> Taxon:
    """Find what the hit has at a level. In UNITE's style, the top one is a eukaryote's kingdom."""
    wants_kingdom = slot == ("k__", "domain") and hit.domain == "Eukaryota" and not style.has_taxids
    return hit.at("kingdom" if wants_kingdom and hit.at("kingdom").name else slot.rank)


def _written(slot: Slot, taxon: Taxon, style: Style, above: Sequence[Level]) -> Level:
    return _level(slot, taxon.name, style.spell(taxon.name, taxon.taxid), style, above)


def _level(slot: Slot, name: str, spelt: str, style: Style, above: Sequence[Level]) -> Level:
    lead = style.separator.removeprefix(";") if above else ""
    return Level(f"{lead}{slot.prefix}{spelt}", slot.prefix, name, slot.rank, "")


def _finished(old: Label, above: Label, hit: Lineage, style: Style) -> Label:
    """Close the levels `above` with the hit's species, and with any further ones that `old` has."""
    levels, genus = list(above.levels), above.name_at("genus")
    if hit.species:
        same_species = old.species and key(str(old.species)) == key(str(hit.species))
        if same_species and above.lineage == old.lineage:
            return old
        slot = Slot(style.slots_below(above, hit.domain)[0].prefix, "species")
        spelt = style.spell_species(hit.species, genus, hit.at("species").taxid)
        levels.append(_level(slot, spelt, spelt, style, levels))
    elif not genus:
        return old
    # What stood there was about the old species. UNITE's species hypothesis is no rank at all.
    for level in old.levels[len(levels) :]:
        if level.prefix.lower() != "sh__":
            levels.append(_level(Slot(level.prefix, level.rank), "", "", style, levels))
    return Label.parse(";".join(level.text for level in levels), style.genus_level)


def _spelling(path: Path) -> tuple[str, ...]:
    """Spell a path as `qiime taxa collapse` compares it."""
    return tuple(level.text.strip() for level in path)
