"""Writing a hit's species into a label."""

from q2_parannot.taxonomy.labels.label import Label, Style
from q2_parannot.taxonomy.labels.names import GENUS, PHYLUM, SPECIES, TOP, split_species
from q2_parannot.taxonomy.references import Lineage

from .nomenclature import EXACT, SUFFIX, Nomenclature

LINEAGES = ORIGINAL, BLAST = ("original", "blast")


def relabel(
    label: Label, hit: Lineage, lineage: str, style: Style, nomenclature: Nomenclature
) -> str:
    """The new label's text, which is the old text if no name changes."""
    old = label.names
    species_genus, epithet = split_species(hit.names[SPECIES])
    # Some species, like "[Clostridium] innocuum", are in no genus but the one in their name.
    genus = style.spell(hit.names[GENUS] or species_genus)
    theirs = [style.spell(name) for name in hit.names[PHYLUM:GENUS]]
    if lineage == BLAST:
        upper = [name or own for name, own in zip(theirs, old[PHYLUM:GENUS], strict=True)]
    else:
        agreement = nomenclature.genus_agreement(old, hit)
        if agreement in (EXACT, SUFFIX):
            genus = old[GENUS]
        if agreement == SUFFIX and style.space == " " and "_" in genus:
            species_genus = genus  # GTDB repeats the suffix: "Bacillus_A cereus"
        own_names = nomenclature.upper_ranks(old, hit, genus)
        upper = [own or name for own, name in zip(own_names, theirs, strict=True)]

    kingdom = label.kingdom or style.spell(hit.kingdom)
    top = old[TOP] or (style.prefixes[TOP] == "k__" and kingdom) or hit.names[TOP]
    names = (top, *upper, genus, style.spell_species(species_genus, epithet))
    return label.text if names == old else style.write(names, kingdom, label)
