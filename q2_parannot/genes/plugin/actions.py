"""The actions that call genes. Each docstring is the help that users see."""

from q2_types.genome_data import GenesDirectoryFormat, LociDirectoryFormat, ProteinsDirectoryFormat

from q2_parannot.framework.formats import NewFolders, location, written
from q2_parannot.framework.scatter import Artifact, Context, action, scatter, versions
from q2_parannot.genes.assemblies import Assemblies, split_assemblies
from q2_parannot.genes.calling import call_chunk, gather_genes
from q2_parannot.lazy import pyrodigal

from .formats import ParannotContigChunkDirFmt, ParannotContigChunkGenesDirFmt


def call_genes(
    ctx: Context,
    sequences: Artifact,
    mode: str = "auto",
    genetic_code: int | None = None,
    chunk_bases: int = 50_000_000,
    threads: int = 1,
) -> tuple[Artifact, ...]:
    """Find the protein-coding genes of prokaryotic contigs or genomes with Pyrodigal, which
    gives Prodigal's answer. Chunk size, threads and parallel settings never change the result."""
    [chunks] = action(ctx, _split_assemblies)(
        sequences=sequences, mode=mode, genetic_code=genetic_code, chunk_bases=chunk_bases
    )
    settings = {
        "genetic_code": genetic_code,
        "threads": threads,
        "versions": versions("Pyrodigal", pyrodigal.__version__),
    }
    parts = scatter(ctx, _find_genes, ({"chunk": chunk, **settings} for chunk in chunks.values()))
    return tuple(action(ctx, _gather_genes)(parts=parts))


def _split_assemblies(
    sequences: Assemblies, mode: str, chunk_bases: int, genetic_code: int | None = None
) -> list[ParannotContigChunkDirFmt]:
    """Check the contigs, and deal them into chunks."""
    folders = NewFolders()
    chunks = split_assemblies(sequences, mode, genetic_code, chunk_bases, folders)
    return [folders.claim(ParannotContigChunkDirFmt, chunk) for chunk in chunks]


def _find_genes(
    chunk: ParannotContigChunkDirFmt, threads: int, versions: str, genetic_code: int | None = None
) -> ParannotContigChunkGenesDirFmt:
    """Find the genes of one chunk."""
    return written(
        ParannotContigChunkGenesDirFmt,
        lambda folder: call_chunk(chunk.read(), genetic_code, folder, threads),
    )


def _gather_genes(
    parts: list[ParannotContigChunkGenesDirFmt],
) -> tuple[ProteinsDirectoryFormat, GenesDirectoryFormat, LociDirectoryFormat]:
    """Join the chunks' genes, checking that none is missing."""
    outputs = ProteinsDirectoryFormat(), GenesDirectoryFormat(), LociDirectoryFormat()
    gather_genes([part.read() for part in parts], *map(location, outputs))
    return outputs
