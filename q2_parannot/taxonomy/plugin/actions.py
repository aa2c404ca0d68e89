"""The actions that refine a taxonomy. Each docstring is the help that users see."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from q2_types.feature_data import TSVTaxonomyFormat

from q2_parannot.blast.plugin.actions import search_blast
from q2_parannot.blast.plugin.formats import (
    ParannotBlastDBDirFmt,
    ParannotBlastHitsDirFmt,
    TaxdumpDBDirFmt,
)
from q2_parannot.errors import InputError
from q2_parannot.files.fasta import SequenceFile
from q2_parannot.framework.formats import location, written
from q2_parannot.framework.scatter import Artifact, Context, action
from q2_parannot.taxonomy.labels.table import TaxonomyTable
from q2_parannot.taxonomy.references import LabelReference, Reference, TaxdumpReference
from q2_parannot.taxonomy.refinement.decision import RESCUE
from q2_parannot.taxonomy.refinement.evidence import write_evidence
from q2_parannot.taxonomy.refinement.reconcile import Settings, reconcile
from q2_parannot.taxonomy.refinement.relabel import ORIGINAL
from q2_parannot.taxonomy.refinement.summary import write_summary
from q2_parannot.taxonomy.search.choice import choose_search
from q2_parannot.taxonomy.search.cutoffs import Cutoffs

from .formats import ParannotTaxonomyEvidenceDirFmt


def refine_taxonomy(
    ctx: Context,
    sequences: Artifact,
    taxonomy: Artifact,
    db: Artifact,
    taxdump: Artifact = None,
    reference_taxonomy: Artifact = None,
    mode: str = RESCUE,
    lineage: str = ORIGINAL,
    min_identity: float = 99.0,
    min_coverage: float = 80.0,
    max_evalue: float = 1e-10,
    species_min_identity: float = 99.0,
    species_min_coverage: float = 99.0,
    species_max_evalue: float = 1e-10,
    max_targets: int = 100_000,
    include_taxa: list[str] | None = None,
    exclude_taxa: list[str] | None = None,
    chunk_size: int | None = None,
    db_shards: int | None = None,
    threads: int = 1,
) -> tuple[Artifact, Artifact, Artifact, Artifact]:
    """Fill in the species that a classifier left out, where BLAST finds exactly one. New labels
    are written in the taxonomy's own style, and all others stay as they are. Lineages come from
    the database's TaxIDs and a taxdump, or from a reference taxonomy."""
    candidate = Cutoffs(min_identity=min_identity, min_coverage=min_coverage, max_evalue=max_evalue)
    species = Cutoffs(
        min_identity=species_min_identity,
        min_coverage=species_min_coverage,
        max_evalue=species_max_evalue,
    )
    reference = _reference(
        taxdump and taxdump.view(TaxdumpDBDirFmt),
        reference_taxonomy and reference_taxonomy.view(TSVTaxonomyFormat),
    )
    options = choose_search(
        sequences.view(SequenceFile),
        _table(taxonomy.view(TSVTaxonomyFormat)),
        db.view(ParannotBlastDBDirFmt).read(),
        reference,
        candidate,
        max_targets,
    )
    [hits] = action(ctx, search_blast)(
        query=sequences,
        db=db,
        taxdump=taxdump,
        **asdict(options),
        include_taxa=include_taxa,
        exclude_taxa=exclude_taxa,
        chunk_size=chunk_size,
        db_shards=db_shards,
        threads=threads,
    )
    refined, evidence = action(ctx, reconcile_taxonomy)(
        hits=hits,
        taxonomy=taxonomy,
        taxdump=taxdump,
        reference_taxonomy=reference_taxonomy,
        mode=mode,
        lineage=lineage,
        **asdict(candidate),
        **{f"species_{name}": value for name, value in asdict(species).items()},
    )
    [summary] = action(ctx, summarize_refinement)(evidence=evidence)
    return refined, evidence, hits, summary


def reconcile_taxonomy(
    hits: ParannotBlastHitsDirFmt,
    taxonomy: TSVTaxonomyFormat,
    taxdump: TaxdumpDBDirFmt | None = None,
    reference_taxonomy: TSVTaxonomyFormat | None = None,
    mode: str = RESCUE,
    lineage: str = ORIGINAL,
    min_identity: float = 99.0,
    min_coverage: float = 80.0,
    max_evalue: float = 1e-10,
    species_min_identity: float = 99.0,
    species_min_coverage: float = 99.0,
    species_max_evalue: float = 1e-10,
) -> tuple[TSVTaxonomyFormat, ParannotTaxonomyEvidenceDirFmt]:
    """Decide again from stored hits, without searching. Cutoffs looser than the search covered
    are refused."""
    settings = Settings(
        mode=mode,
        lineage=lineage,
        candidate=Cutoffs(
            min_identity=min_identity, min_coverage=min_coverage, max_evalue=max_evalue
        ),
        species=Cutoffs(
            min_identity=species_min_identity,
            min_coverage=species_min_coverage,
            max_evalue=species_max_evalue,
        ),
    )
    table, stored, reference = (
        _table(taxonomy),
        hits.read(),
        _reference(taxdump, reference_taxonomy),
    )
    result = reconcile(table, stored, reference, settings)
    return (
        written(TSVTaxonomyFormat, lambda path: table.write(path, result.new_labels)),
        written(
            ParannotTaxonomyEvidenceDirFmt,
            partial(write_evidence, result, stored, reference.identity),
        ),
    )


def summarize_refinement(output_dir: str, evidence: ParannotTaxonomyEvidenceDirFmt) -> None:
    """Show resolution by rank before and after, the decisions, and each ASV's evidence."""
    write_summary(evidence.read(), Path(output_dir))


def _table(taxonomy: TSVTaxonomyFormat) -> TaxonomyTable:
    return TaxonomyTable.read(location(taxonomy))


def _reference(taxdump: TaxdumpDBDirFmt | None, labels: TSVTaxonomyFormat | None) -> Reference:
    if taxdump is not None and labels is None:
        return TaxdumpReference(taxdump.read())
    if labels is not None and taxdump is None:
        return LabelReference(_table(labels).labels)
    raise InputError(
        "Give either a taxdump or a reference taxonomy, as the source of the hits' lineages."
    )
