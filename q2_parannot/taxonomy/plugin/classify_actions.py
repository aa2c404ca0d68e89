"""classify-hits. Its docstring is the help that users see."""

from functools import partial

from q2_types.feature_data import TSVTaxonomyFormat

from q2_parannot.blast.plugin.formats import ParannotBlastHitsDirFmt, TaxdumpDBDirFmt
from q2_parannot.framework.formats import written
from q2_parannot.taxonomy.classification import classify
from q2_parannot.taxonomy.classification.rules import LCA, rules_for

from .actions import chosen_reference


def classify_hits(
    hits: ParannotBlastHitsDirFmt,
    taxdump: TaxdumpDBDirFmt | None = None,
    reference_taxonomy: TSVTaxonomyFormat | None = None,
    method: str = LCA,
    top_percent: float | None = None,
    min_consensus: float | None = None,
    max_evalue: float = 1e-5,
    min_identity: float = 0.0,
    min_coverage: float = 50.0,
    genus_min_identity: float | None = None,
    species_min_identity: float | None = None,
    reference_genus_level: int | None = None,
) -> TSVTaxonomyFormat:
    """Give every query of a search the deepest taxon that most of its best hits share, and the
    reason why it goes no deeper. A hit with a short or uninformative lineage does not cut the
    others back. Lineages come from the database's TaxIDs and a taxdump, or from a reference
    taxonomy."""
    stored = hits.read()
    rules = rules_for(
        stored.options.program,
        method=method,
        top_percent=top_percent,
        min_consensus=min_consensus,
        max_evalue=max_evalue,
        min_identity=min_identity,
        min_coverage=min_coverage,
        genus_min_identity=genus_min_identity,
        species_min_identity=species_min_identity,
    )
    reference = chosen_reference(taxdump, reference_taxonomy, reference_genus_level)
    return written(TSVTaxonomyFormat, partial(classify.classify_hits, stored, reference, rules))
