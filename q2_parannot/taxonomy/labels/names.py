"""Taxon names: which ones say something, and when two spellings are one name."""

import re
from functools import lru_cache

from q2_parannot.blast.taxa.taxdump import name_key as key

RANKS = ("Kingdom", "Phylum", "Class", "Order", "Family", "Genus", "Species")
TOP, PHYLUM, CLASS, ORDER, FAMILY, GENUS, SPECIES = range(len(RANKS))
# One name for each rank, "" where it is unresolved.
Names = tuple[str, ...]

_MISSING = {"", ".", "na", "n/a", "nan", "none", "null", "other"}
_VAGUE = re.compile(
    r"\b(uncultured|unidentified|unclassified|unassigned|unknown|undescribed|environmental"
    r"|enrichment|\w*metagenome|incertae sedis|ambiguous taxa)\b"
)
# Words that stand where an epithet should, as in "Bacillus sp." and "Firmicutes oral clone".
_NOT_AN_EPITHET = re.compile(
    r"(spp?|cf|aff|str|genomosp)(\..*)?|\w*bacterium|archaeon|\w*symbiont|fungus|organism"
    r"|oral|clone|cluster|group|phylum|division"
)
# QIIME_blast's own filler, "Bacillus_g". In upper case it is a real GTDB name.
_FILLER = re.compile(r"_[kpcofg]$")
# What may follow an epithet: "hominis (ex Hitch et al. 2024)", "subtilis subsp. spizizenii".
_QUALIFIER = re.compile(r"[_ ](\(|(subsp|var|pv|bv|f)\.).*")
_SUFFIX = re.compile(r"([_ ]([A-Z]{1,2}|\d+|sensu[_ ]stricto))+$")


@lru_cache(maxsize=2**16)
def is_resolved(name: str, rank: int) -> bool:
    if key(name) in _MISSING or _VAGUE.search(key(name)) or _FILLER.search(name):
        return False
    if rank != SPECIES:
        return True
    genus, epithet = split_species(name)
    if not epithet or _NOT_AN_EPITHET.fullmatch(key(epithet).split()[0]):
        return False
    return not genus[:1].islower()  # "marine actinobacterium", "human gut"


def split_species(name: str) -> tuple[str, str]:
    """The genus and the epithet, either of which may be missing.

    The epithet begins at the first word in lower case, as a genus may be several words:
    "Bacillus_A", "Candidatus Pelagibacter". So "marine bacterium" has the genus "marine".
    """
    if start := re.search(r"[_ ](?=[a-z])", _QUALIFIER.sub("", name)):
        return name[: start.start()], name[start.end() :]
    return ("", name) if name[:1].islower() else (name, "")


def stems(name: str) -> set[str]:
    """The genera behind Bacillus_A, Prevotella 7, [Eubacterium] or Escherichia-Shigella."""
    plain = _SUFFIX.sub("", name).strip("[]")
    return {key(part) for part in (plain, *plain.split("-"))}
