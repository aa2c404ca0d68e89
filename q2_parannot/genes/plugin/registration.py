"""Tells QIIME 2 about gene calling and catalogues."""

from q2_types.feature_data import FeatureData, Sequence
from q2_types.genome_data import Genes, GenomeData, Loci, Proteins
from qiime2.plugin import Choices, Collection, Float, Int, List, Plugin, Range, Str

from q2_parannot.framework.registration import (
    COUNT,
    FRACTION,
    THREADS,
    VERSIONS,
    Field,
    register_action,
    register_stored_types,
)
from q2_parannot.genes.assemblies import MODES
from q2_parannot.genes.translation import GENETIC_CODES
from q2_parannot.profiling.plugin.formats import GeneCatalog

from . import actions, catalog_actions, examples, formats
from .transformers import transformer

ASSEMBLIES = Field(formats.ASSEMBLIES, "Assembled contigs, or genomes.")
CALLED = {
    "proteins": Field(GenomeData[Proteins], "The proteins of each sample or genome."),
    "genes": Field(GenomeData[Genes], "Their coding sequences."),
    "loci": Field(GenomeData[Loci], "Their places on the contigs, as GFF3."),
}
GENETIC_CODE = Field(
    Int % Range(1, max(GENETIC_CODES), inclusive_end=True),
    "NCBI's translation table: 11 for most bacteria and archaea, 4 for Mycoplasma. Unless "
    "given: 11 for genes, and whichever of the two fits each contig or genome.",
)
CALLING = {
    "mode": Field(
        Str % Choices(MODES),
        "'meta' uses Prodigal's ready-made models, for mixed contigs. 'single' trains on each "
        "sample as one genome. 'auto' is 'meta' for contigs and 'single' for genomes.",
    ),
    "genetic_code": GENETIC_CODE,
    "chunk_bases": Field(
        COUNT,
        "Bases at which a task is full. A contig, or a genome to train on, is never divided.",
    ),
}


def register(plugin: Plugin) -> None:
    register_stored_types(plugin, formats.STORED_TYPES)
    transformer.register(plugin)
    _register_calling(plugin)
    _register_catalog(plugin)


def _register_catalog(plugin: Plugin) -> None:
    called = Field(GenomeData[Genes], "Each sample's genes.")
    parameters = {
        "min_identity": Field(
            Float % Range(0.5, 1, inclusive_end=True),
            "Lowest identity of a gene to its representative, as a fraction.",
        ),
        "min_coverage": Field(
            FRACTION, "Lowest fraction of a gene that its representative, the longer, must cover."
        ),
        "threads": THREADS,
    }
    outputs = {
        "genes": Field(FeatureData[Sequence], "The representatives, for profile-functions."),
        "catalog": Field(GeneCatalog, "Their lengths, for profile-genes."),
        "members": Field(formats.GeneCatalogMembers, "The representative of each sample's genes."),
    }
    register_action(
        plugin,
        catalog_actions.build_gene_catalog,
        "Build a non-redundant gene catalogue",
        inputs={
            "sequences": Field(
                ASSEMBLIES.type | called.type, "Contigs or genomes, or the genes called on them."
            )
        },
        parameters=parameters,
        outputs=outputs,
        citations=("steinegger2018", "hyatt2010", "larralde2022"),
        examples=(examples.make_a_catalogue_of_contigs,),
    )
    register_action(
        plugin,
        catalog_actions._cluster_genes,
        "Clustering step of build-gene-catalog",
        inputs={"sequences": called},
        parameters={**parameters, "versions": VERSIONS},
        outputs=outputs,
    )


def _register_calling(plugin: Plugin) -> None:
    register_action(
        plugin,
        actions.call_genes,
        "Call genes on contigs or genomes",
        inputs={"sequences": ASSEMBLIES},
        parameters={**CALLING, "threads": THREADS},
        outputs=CALLED,
        citations=("hyatt2010", "larralde2022"),
        examples=(examples.call_the_genes_of_contigs,),
    )
    register_action(
        plugin,
        actions._split_assemblies,
        "Split step of call-genes",
        inputs={"sequences": ASSEMBLIES},
        parameters=CALLING,
        outputs={"chunks": Field(Collection[formats.ParannotContigChunk], "Each task's contigs.")},
    )
    register_action(
        plugin,
        actions._find_genes,
        "Calling step of call-genes",
        inputs={"chunk": Field(formats.ParannotContigChunk, "The contigs to search.")},
        parameters={
            "genetic_code": GENETIC_CODE,
            "threads": THREADS,
            "versions": VERSIONS,
        },
        outputs={"genes": Field(formats.ParannotContigChunkGenes, "The chunk's genes.")},
    )
    register_action(
        plugin,
        actions._gather_genes,
        "Gather step of call-genes",
        inputs={"parts": Field(List[formats.ParannotContigChunkGenes], "Every chunk's genes.")},
        parameters={},
        outputs=CALLED,
    )
