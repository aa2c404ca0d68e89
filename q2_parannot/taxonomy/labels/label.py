"""Lineages as text, in whichever style a taxonomy uses."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from .names import GENUS, RANKS, SPECIES, TOP, Names, is_resolved, key, split_species

_TOKEN = re.compile(r"(D_\d+__|[A-Za-z]{0,3}__)?(.*)", re.DOTALL)
_BELOW_TOP = ("p__", "c__", "o__", "f__", "g__", "s__")
_TOP_PREFIXES = ("d__", "sk__", "k__")  # in order of precedence
_LEGACY = tuple(f"D_{rank}__" for rank in range(len(RANKS)))


@dataclass(frozen=True)
class Label:
    text: str
    tokens: tuple[tuple[str, str], ...]  # each prefix, and the name after it
    places: tuple[int | None, ...]  # each rank's token

    @classmethod
    def parse(cls, text: str) -> "Label":
        found = (_TOKEN.findall(token.strip())[0] for token in text.split(";"))
        tokens = tuple((prefix, name.partition(":sh__")[0].strip()) for prefix, name in found)
        place_of = {prefix.lower(): place for place, (prefix, _) in enumerate(tokens)}
        if "d_0__" in place_of:
            places = [place_of.get(prefix.lower()) for prefix in _LEGACY]
        elif place_of.keys() <= {"", "__"}:
            places = [rank if rank < len(tokens) else None for rank in range(len(RANKS))]
        else:
            top = next((place_of[prefix] for prefix in _TOP_PREFIXES if prefix in place_of), None)
            places = [top, *map(place_of.get, _BELOW_TOP)]
        return cls(text, tokens, tuple(places))

    @property
    def written(self) -> Names:
        """What stands at each rank, placeholders included."""
        return tuple("" if place is None else self.tokens[place][1] for place in self.places)

    @property
    def names(self) -> Names:
        return tuple(
            name if is_resolved(name, rank) else "" for rank, name in enumerate(self.written)
        )

    @property
    def binomial(self) -> str:
        """The species with its genus, even where the label has only the epithet."""
        genus, species = self.names[GENUS:]
        return (
            f"{genus} {species}" if genus and species and not split_species(species)[0] else species
        )

    @property
    def kingdom(self) -> str:
        """The name at k__, which may stand below a domain."""
        name = {prefix.lower(): name for prefix, name in self.tokens}.get("k__", "")
        return name if is_resolved(name, TOP) else ""


@dataclass(frozen=True)
class Style:
    prefixes: tuple[str, ...] = ("d__", *_BELOW_TOP)
    separator: str = "; "
    space: str = "_"
    epithet_only: bool = False
    has_kingdom_slot: bool = False  # a k__ between the domain and the phylum

    @property
    def name(self) -> str:
        if self.prefixes == _LEGACY:
            return "SILVA 132 or earlier"
        if not self.prefixes[TOP]:
            return "names without rank prefixes"
        if self.epithet_only:
            return "Greengenes or NCBI"
        if self.prefixes[TOP] == "k__":
            return "UNITE" if self.space == "_" else "NCBI"
        return "SILVA 138" if self.space == "_" else "GTDB or Greengenes2"

    def spell(self, name: str) -> str:
        """A name from elsewhere in this style, sparing the underscores of "Bacillus_A"."""
        return self.space.join(re.split(r"[\s;]+|_(?=[a-z])", name))

    def spell_species(self, genus: str, epithet: str) -> str:
        return self.spell(epithet if self.epithet_only else f"{genus} {epithet}".strip())

    def write(self, names: Names, kingdom: str, replacing: Label) -> str:
        tokens = [prefix + name for prefix, name in zip(self.prefixes, names, strict=True)]
        if self.has_kingdom_slot:
            tokens.insert(1, f"k__{kingdom}")
        if self.prefixes == _LEGACY:  # its empty lower levels keep the rows equally deep
            tokens += [prefix for prefix, _ in replacing.tokens[len(RANKS) :]]
        return self.separator.join(tokens)


def detect_style(labels: Iterable[Label]) -> Style | None:
    """The style of most labels; None if no label names anything."""
    labels = [label for label in labels if any(label.names)]
    if not labels:
        return None
    first = _commonest((label.tokens[0][0] for label in labels), "")
    if first == "D_0__":
        prefixes = _LEGACY
    else:
        top = first.lower() if first.lower() in _TOP_PREFIXES else "d__"
        prefixes = (top, *_BELOW_TOP) if first else ("",) * len(RANKS)
    separator = _commonest(
        (match[0] for label in labels if (match := re.search("; ?", label.text))),
        ";" if first == "D_0__" else "; ",
    )

    # Failing any species to go by, these are the habits of the databases that begin each way.
    fungal = any(key(label.names[TOP]) == "fungi" for label in labels)
    suffixed = any(
        re.search(r"[a-z]_[A-Z](_\d+)?$", name) for label in labels for name in label.names
    )
    habit = {"k__": "_" if fungal else "epithet", "d__": " " if suffixed else "_"}.get(
        prefixes[TOP], " "
    )
    form = _commonest(
        (_species_form(label.names[SPECIES]) for label in labels if label.names[SPECIES]), habit
    )
    two_tops = any(label.kingdom and label.tokens[0][0].lower() != "k__" for label in labels)
    return Style(prefixes, separator, "_" if form == "_" else " ", form == "epithet", two_tops)


def _species_form(species: str) -> str:
    """What joins genus and epithet, or "epithet" if that stands alone."""
    genus, _ = split_species(species)
    return species[len(genus)] if genus else "epithet"


def _commonest(values: Iterable[str], otherwise: str) -> str:
    counts = Counter(values)
    return max(sorted(counts), key=counts.__getitem__, default=otherwise)
