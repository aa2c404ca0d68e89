"""Imports, exports and views."""

from functools import partial

import pandas as pd
from q2_types.feature_data import DNAFASTAFormat, ProteinFASTAFormat
from q2_types.genome_data import GenesDirectoryFormat, ProteinsDirectoryFormat
from qiime2.plugin import model

from ...framework.formats import ParannotTSV, as_validation_error, location, written
from ...framework.registration import Transformers
from ...tables import write_tsv
from .. import kofamscan_layouts as layouts
from ..assignments import ASSIGNMENTS_FILE
from ..database import KOS_FILE
from ..gene_sets import GeneSet, GeneSetList, import_gene_sets
from ..kofam_folder import import_kofam
from ..search import HITS_FILE
from ..workbook import write_workbook
from .formats import (
    FastaFolder,
    GeneSetsDirFmt,
    KofamAssignmentsDirFmt,
    KofamDBDirFmt,
    KofamFolder,
    KofamHitsDirFmt,
    KofamScanDetail,
    KofamScanDetailTSV,
    KofamScanMapper,
    KofamScanMapperOneLine,
    KofamWorkbook,
)

# FeatureData has no samples, so all of it counts as one.
ONLY_SAMPLE = "sequences"

transformer = Transformers()


@transformer
def kofam_folder_to_database(folder: KofamFolder) -> KofamDBDirFmt:
    with as_validation_error():
        return written(KofamDBDirFmt, partial(import_kofam, location(folder)))


@transformer
def fasta_folder_to_gene_sets(folder: FastaFolder) -> GeneSetsDirFmt:
    with as_validation_error():
        return written(GeneSetsDirFmt, partial(import_gene_sets, location(folder)))


@transformer
def gene_sets_to_samples(gene_sets: GeneSetsDirFmt) -> GeneSetList:
    return gene_sets.read().gene_sets()


@transformer
def protein_fasta_to_samples(fasta: ProteinFASTAFormat) -> GeneSetList:
    return GeneSetList([GeneSet(ONLY_SAMPLE, location(fasta), nucleotide=False)])


@transformer
def dna_fasta_to_samples(fasta: DNAFASTAFormat) -> GeneSetList:
    return GeneSetList([GeneSet(ONLY_SAMPLE, location(fasta), nucleotide=True)])


@transformer
def genome_proteins_to_samples(genomes: ProteinsDirectoryFormat) -> GeneSetList:
    return _genomes(genomes, nucleotide=False)


@transformer
def genome_genes_to_samples(genomes: GenesDirectoryFormat) -> GeneSetList:
    return _genomes(genomes, nucleotide=True)


def _genomes(genomes: model.DirectoryFormat, nucleotide: bool) -> GeneSetList:
    """Each genome is a sample; one in a sample's folder is named "sample/genome"."""
    root = location(genomes)
    files = (path for path in root.rglob("[!.]*") if path.is_file())
    return GeneSetList(
        GeneSet(str(file.relative_to(root).with_suffix("")), file, nucleotide) for file in files
    )


@transformer
def database_to_dataframe(database: KofamDBDirFmt) -> pd.DataFrame:
    return pd.read_parquet(location(database) / KOS_FILE)


@transformer
def database_to_tsv(database: KofamDBDirFmt) -> ParannotTSV:
    return written(ParannotTSV, partial(write_tsv, location(database) / KOS_FILE))


@transformer
def hits_to_dataframe(hits: KofamHitsDirFmt) -> pd.DataFrame:
    return pd.read_parquet(location(hits) / HITS_FILE)


@transformer
def hits_to_tsv(hits: KofamHitsDirFmt) -> ParannotTSV:
    return written(ParannotTSV, partial(write_tsv, location(hits) / HITS_FILE))


@transformer
def hits_to_detail_tsv(hits: KofamHitsDirFmt) -> KofamScanDetailTSV:
    return written(KofamScanDetailTSV, partial(layouts.write_detail_tsv, hits.read()))


@transformer
def hits_to_detail(hits: KofamHitsDirFmt) -> KofamScanDetail:
    return written(KofamScanDetail, partial(layouts.write_detail, hits.read()))


@transformer
def assignments_to_dataframe(assignments: KofamAssignmentsDirFmt) -> pd.DataFrame:
    return pd.read_parquet(location(assignments) / ASSIGNMENTS_FILE)


@transformer
def assignments_to_tsv(assignments: KofamAssignmentsDirFmt) -> ParannotTSV:
    return written(ParannotTSV, partial(write_tsv, location(assignments) / ASSIGNMENTS_FILE))


@transformer
def assignments_to_mapper(assignments: KofamAssignmentsDirFmt) -> KofamScanMapper:
    return written(KofamScanMapper, partial(layouts.write_mapper, assignments.read()))


@transformer
def assignments_to_mapper_one_line(assignments: KofamAssignmentsDirFmt) -> KofamScanMapperOneLine:
    return written(
        KofamScanMapperOneLine, partial(layouts.write_mapper_one_line, assignments.read())
    )


@transformer
def assignments_to_workbook(assignments: KofamAssignmentsDirFmt) -> KofamWorkbook:
    return written(KofamWorkbook, partial(write_workbook, assignments.read()))
