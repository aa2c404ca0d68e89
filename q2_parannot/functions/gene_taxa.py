"""Genes' taxa at one rank, from a taxonomy of them."""

from collections.abc import Mapping

import pyarrow as pa

from q2_parannot.errors import InputError
from q2_parannot.taxonomy.labels.genus_level import find_genus_level
from q2_parannot.taxonomy.labels.label import Label

UNCLASSIFIED = "unclassified"


def taxa_at(labels: Mapping[str, str], rank: str, genus_level: int | None) -> pa.Table:
    """Tabulate each gene with its lineage down to a rank, so that namesakes stay apart."""
    texts = set(labels.values())
    genus_level = genus_level or find_genus_level(texts, "genes'", "genus_level")
    taxon_of = {text: _down_to(rank, Label.parse(text, genus_level)) for text in texts}
    if set(taxon_of.values()) == {UNCLASSIFIED}:
        raise InputError(f"No label of the taxonomy names a {rank}. Choose a higher rank.")
    return pa.table({"name": list(labels), "taxon": [taxon_of[text] for text in labels.values()]})


def _down_to(rank: str, label: Label) -> str:
    if not label.name_at(rank):
        return UNCLASSIFIED
    depth = [level.rank for level in label.levels].index(rank) + 1
    return ";".join(level.text.strip() for level in label.levels[:depth])
