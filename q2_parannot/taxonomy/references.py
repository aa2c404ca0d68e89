"""The two sources of a hit's lineage: TaxIDs with a taxdump, or labelled reference sequences."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple, Protocol

from q2_parannot.blast.taxa.taxdump import Taxdump
from q2_parannot.errors import InputError, first_few
from q2_parannot.files.stored import Facts

from .labels.label import Label, Style, detect_style
from .labels.names import GENUS, RANKS, SPECIES, TOP, Names, is_resolved, key, split_species

_DOMAINS = {
    "bacteria": "Bacteria",
    "archaea": "Archaea",
    "viruses": "Viruses",
    "eukaryota": "Eukaryota",
    "eukarya": "Eukaryota",
}


class Lineage(NamedTuple):
    names: Names  # the top one is the domain, and the species is a binomial
    kingdom: str
    path: tuple[str, ...]  # the key of every ancestor at any rank, and last of the taxon itself

    def lies_in(self, other: "Lineage") -> bool:
        return self.path[: len(other.path)] == other.path


def domain_of(top_name: str) -> str:
    """A label's top rank is a domain or, as in UNITE, one of the eukaryotes' kingdoms."""
    return top_name and _DOMAINS.get(key(top_name), "Eukaryota")


class ReferenceIdentity(Facts):
    kind: str  # "taxdump" or "labels"
    sha256: str


class Reference(Protocol):
    identity: ReferenceIdentity

    @property
    def style(self) -> Style:
        """The style to write in, should the ASVs' own labels show none."""

    def lineages(self, sseqid: str, staxids: str | None) -> dict[str, Lineage | None]:
        """A hit's lineages by TaxID. None stands for one that cannot be looked up."""

    def taxa_named(self, keys: Collection[str]) -> Mapping[str, list[Lineage]]:
        """The taxa that go by each name, synonyms included."""


class TaxdumpReference:
    style = Style()

    def __init__(self, taxdump: Taxdump) -> None:
        self.identity = ReferenceIdentity("taxdump", taxdump.facts.sha256)
        self._taxdump = taxdump
        self._lineage = cache(self._look_up)

    def lineages(self, sseqid: str, staxids: str | None) -> dict[str, Lineage | None]:
        return {
            str(taxid): self._lineage(taxid)
            for taxid in sorted(map(int, (staxids or "0").split(";")))
        }

    def taxa_named(self, keys: Collection[str]) -> Mapping[str, list[Lineage]]:
        named = self._taxdump.taxids_named(keys)
        return {
            name: list(filter(None, map(self._lineage, taxids))) for name, taxids in named.items()
        }

    def _look_up(self, taxid: int) -> Lineage | None:
        taxa = self._taxdump.lineage(taxid)
        if not taxa:
            return Lineage(("",) * len(RANKS), "", ()) if self._taxdump.known([taxid])[0] else None
        at = {taxon.rank: taxon.name for taxon in taxa}
        written = [at.get("domain", ""), *(at.get(rank.lower(), "") for rank in RANKS[1:])]
        names = [name if is_resolved(name, rank) else "" for rank, name in enumerate(written)]
        if not (names[TOP] and split_species(names[SPECIES])[0]):  # a synthetic construct, say
            names[SPECIES] = ""
        kingdom = at.get("kingdom", "") if names[TOP] == "Eukaryota" else ""
        return Lineage(tuple(names), kingdom, tuple(key(taxon.name) for taxon in taxa))


class LabelReference:
    def __init__(self, labels: Mapping[str, str]) -> None:
        content = json.dumps(sorted(labels.items())).encode()
        self.identity = ReferenceIdentity("labels", hashlib.sha256(content).hexdigest())
        self.labels = labels
        self._parsed = {text: Label.parse(text) for text in set(labels.values())}
        self._lineage = cache(self._look_up)

    @cached_property
    def style(self) -> Style:
        return detect_style(self._parsed.values()) or Style()

    def lineages(self, sseqid: str, staxids: str | None) -> dict[str, Lineage | None]:
        check_labelled([sseqid], self.labels)
        return {"": self._lineage(self.labels[sseqid])}

    def taxa_named(self, keys: Collection[str]) -> Mapping[str, list[Lineage]]:
        wanted, named = set(keys), defaultdict(set)
        for lineage in map(self._lineage, self._parsed):
            if lineage.kingdom and key(lineage.kingdom) in wanted:
                named[key(lineage.kingdom)].add(_lineage_of(lineage.names[:1], lineage.kingdom))
            for rank, name in enumerate(lineage.names):
                if key(name) in wanted:
                    named[key(name)].add(
                        _lineage_of(lineage.names[: rank + 1], lineage.kingdom if rank else "")
                    )
        return {name: sorted(lineages) for name, lineages in named.items()}

    def _look_up(self, text: str) -> Lineage:
        label = self._parsed[text]
        top, *middle, _ = label.names
        # SILVA names an organelle's sequence for its host, and an epithet alone names nothing.
        named = (
            key(label.names[GENUS]) not in ("chloroplast", "mitochondria")
            and split_species(label.binomial)[0]
        )
        domain = domain_of(top)
        kingdom = (label.kingdom or top) if domain == "Eukaryota" else ""
        names = (domain, *middle, label.binomial if named else "")
        return _lineage_of(names, "" if key(kingdom) in _DOMAINS else kingdom)


def check_labelled(sseqids: Iterable[str], labelled: Container[str]) -> None:
    if unlabelled := [name for name in sseqids if name not in labelled]:
        raise InputError(
            "The reference taxonomy has no label for these reference sequences: "
            f"{first_few(unlabelled)}. "
            "Use the taxonomy that came with them."
        )


def _lineage_of(names: Names, kingdom: str) -> Lineage:
    path = tuple(key(name) for name in (names[TOP], kingdom, *names[1:]) if name)
    return Lineage(names + ("",) * (len(RANKS) - len(names)), kingdom, path)
