"""classify-consensus and its steps. Each docstring is the help that users see."""

from functools import partial
from pathlib import Path

import pandas as pd
from q2_types.feature_data import BLAST6Format, DNAFASTAFormat, TSVTaxonomyFormat

from q2_parannot.blast.blast_plus import blast_version_text
from q2_parannot.blast.plugin.conversions import BLASTDBDirFmtV5
from q2_parannot.errors import InputError
from q2_parannot.framework.formats import location, written
from q2_parannot.framework.scatter import Artifact, Context, action, scatter, versions
from q2_parannot.running.tasks import loaded_executors
from q2_parannot.taxonomy import consensus

# Each task reads the whole reference, which costs as much as searching a hundred or so queries.
_PARALLEL_CHUNK, _SERIAL_CHUNK = 250, 10_000


def classify_consensus(
    ctx: Context,
    query: Artifact,
    reference_reads: Artifact = None,
    reference_taxonomy: Artifact = None,  # required, but released after one that no longer is
    maxaccepts: int = 10,
    perc_identity: float = 0.8,
    query_cov: float = 0.8,
    strand: str = "both",
    evalue: float = 0.001,
    output_no_hits: bool = True,
    min_consensus: float = 0.51,
    unassignable_label: str = "Unassigned",
    chunk_size: int | None = None,
    num_threads: int = 1,
    blastdb: Artifact = None,  # last, so that no released argument moves
) -> tuple[Artifact, Artifact]:
    """The result of q2-feature-classifier's classify-consensus-blast, with the search split
    across workers."""
    if (reference_reads is None) == (blastdb is None):
        raise InputError("Give either reference reads or a blastdb, as the sequences to search.")
    if reference_taxonomy is None:
        raise InputError("Give a reference taxonomy, with the labels of the reference sequences.")
    reference = blastdb.view(BLASTDBDirFmtV5) if blastdb else reference_reads.view(DNAFASTAFormat)
    consensus.check_references(location(reference), reference_taxonomy.view(pd.Series).to_dict())

    chunk_size = chunk_size or (_PARALLEL_CHUNK if loaded_executors() else _SERIAL_CHUNK)
    [chunks] = action(ctx, _split_queries)(query=query, chunk_size=chunk_size)
    settings = {
        "reference_reads": reference_reads,
        "blastdb": blastdb,
        "maxaccepts": maxaccepts,
        "perc_identity": perc_identity,
        "query_cov": query_cov,
        "strand": strand,
        "evalue": evalue,
        "num_threads": num_threads,
        "versions": versions("BLAST+", blast_version_text()),
    }
    parts = scatter(ctx, _search_reads, ({"query": chunk, **settings} for chunk in chunks.values()))
    classification, results = action(ctx, _gather_search_results)(
        parts=parts,
        query=query,
        reference_taxonomy=reference_taxonomy,
        output_no_hits=output_no_hits,
        min_consensus=min_consensus,
        unassignable_label=unassignable_label,
    )
    return classification, results


def _split_queries(query: DNAFASTAFormat, chunk_size: int) -> list[DNAFASTAFormat]:
    """Cut the queries into chunks."""
    chunks: list[DNAFASTAFormat] = []

    def new_file() -> Path:
        chunks.append(DNAFASTAFormat())
        return location(chunks[-1])

    consensus.split_queries(location(query), chunk_size, new_file)
    if not chunks:
        raise InputError("There are no query sequences to classify.")
    return chunks


def _search_reads(
    query: DNAFASTAFormat,
    reference_reads: DNAFASTAFormat | None = None,
    blastdb: BLASTDBDirFmtV5 | None = None,
    maxaccepts: int = 10,
    perc_identity: float = 0.8,
    query_cov: float = 0.8,
    strand: str = "both",
    evalue: float = 0.001,
    num_threads: int = 1,
    versions: str = "",
) -> BLAST6Format:
    """Search one chunk of queries."""
    search = partial(
        consensus.search_reads,
        location(query),
        location(reference_reads or blastdb),
        maxaccepts=maxaccepts,
        perc_identity=perc_identity,
        query_cov=query_cov,
        strand=strand,
        evalue=evalue,
        threads=num_threads,
    )
    return written(BLAST6Format, search)


def _gather_search_results(
    parts: list[BLAST6Format],
    query: DNAFASTAFormat,
    reference_taxonomy: pd.Series,
    output_no_hits: bool,
    min_consensus: float,
    unassignable_label: str,
) -> tuple[TSVTaxonomyFormat, BLAST6Format]:
    """Join the chunks' results, checking that no query is missing, and find each consensus."""
    classification, results = TSVTaxonomyFormat(), BLAST6Format()
    joined, labels = location(results), reference_taxonomy.to_dict()
    consensus.join_results(location(query), list(map(location, parts)), joined, output_no_hits)
    consensus.write_consensus(
        joined, labels, location(classification), min_consensus, unassignable_label
    )
    return classification, results
