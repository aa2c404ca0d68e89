"""Semantic types, and the formats that they are stored in, imported from and exported to."""

import zipfile

from q2_types.feature_data import FeatureData
from q2_types.feature_data_mag import MAG
from q2_types.per_sample_sequences import Contigs, MAGs
from q2_types.sample_data import SampleData
from qiime2.plugin import SemanticType, ValidationError, model

from ...framework.formats import Folder, StoredFormat
from ..assemblies import ContigChunk
from ..assignments import KOAssignments
from ..database import KofamDatabase
from ..gene_calling import ChunkGenes
from ..gene_sets import StoredGeneSets
from ..hits import KOHits
from ..records import ProteinRecords
from ..search import ChunkHits
from ..split import ProteinChunk

KofamDB = SemanticType("KofamDB")
GeneSets = SemanticType("GeneSets")
KofamHits = SemanticType("KofamHits")
KofamAssignments = SemanticType("KofamAssignments")
KofamRecords = SemanticType("KofamRecords")
KofamChunk = SemanticType("KofamChunk")
KofamChunkHits = SemanticType("KofamChunkHits")
ParannotContigChunk = SemanticType("ParannotContigChunk")
ParannotContigChunkGenes = SemanticType("ParannotContigChunkGenes")

ASSEMBLIES = SampleData[Contigs | MAGs] | FeatureData[MAG]


class KofamDBDirFmt(StoredFormat[KofamDatabase]):
    """KOfam's profiles and thresholds, prepared for searching."""

    STORED = KofamDatabase


class GeneSetsDirFmt(StoredFormat[StoredGeneSets]):
    """The proteins or genes of each sample."""

    STORED = StoredGeneSets


class KofamHitsDirFmt(StoredFormat[KOHits]):
    """Scores of proteins against KOfam profiles, before any rule is applied."""

    STORED = KOHits


class KofamAssignmentsDirFmt(StoredFormat[KOAssignments]):
    """The KOs called for each sequence."""

    STORED = KOAssignments


class KofamRecordsDirFmt(StoredFormat[ProteinRecords]):
    """Inside annotate-kos: the protein behind each input record."""

    STORED = ProteinRecords


class KofamChunkDirFmt(StoredFormat[ProteinChunk]):
    """Inside annotate-kos: the proteins of one task."""

    STORED = ProteinChunk


class KofamChunkHitsDirFmt(StoredFormat[ChunkHits]):
    """Inside annotate-kos: the hits of one task."""

    STORED = ChunkHits


class ParannotContigChunkDirFmt(StoredFormat[ContigChunk]):
    """Inside call-genes: the contigs of one task."""

    STORED = ContigChunk


class ParannotContigChunkGenesDirFmt(StoredFormat[ChunkGenes]):
    """Inside call-genes: the genes of one task."""

    STORED = ChunkGenes


class KofamFolder(Folder):
    """A KofamScan database: ko_list beside profiles/."""


class FastaFolder(Folder):
    """A FASTA file of proteins or genes for each sample, plain or compressed."""


class KofamScanDetailTSV(Folder):
    """KofamScan's detail-tsv layout, a file for each sample."""


class KofamScanDetail(Folder):
    """KofamScan's detail layout, a file for each sample."""


class KofamScanMapper(Folder):
    """KofamScan's mapper layout, which KEGG Mapper reads; a file for each sample."""


class KofamScanMapperOneLine(Folder):
    """KofamScan's mapper-one-line layout, a file for each sample."""


class KofamWorkbook(model.BinaryFileFormat):
    """Parallel-kofamscan's top-hits.xlsx, a sheet for each sample."""

    def _validate_(self, level: str) -> None:
        if not zipfile.is_zipfile(str(self)):
            raise ValidationError("This is not an Excel workbook.")


STORED_TYPES = {
    KofamDB: KofamDBDirFmt,
    GeneSets: GeneSetsDirFmt,
    KofamHits: KofamHitsDirFmt,
    KofamAssignments: KofamAssignmentsDirFmt,
    KofamRecords: KofamRecordsDirFmt,
    KofamChunk: KofamChunkDirFmt,
    KofamChunkHits: KofamChunkHitsDirFmt,
    ParannotContigChunk: ParannotContigChunkDirFmt,
    ParannotContigChunkGenes: ParannotContigChunkGenesDirFmt,
}
EXCHANGE_FORMATS = (
    KofamFolder,
    FastaFolder,
    KofamScanDetailTSV,
    KofamScanDetail,
    KofamScanMapper,
    KofamScanMapperOneLine,
    KofamWorkbook,
)
