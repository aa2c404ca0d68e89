"""classify-consensus and its steps. Each docstring is the help that users see."""

from pathlib import Path

import pandas as pd
from q2_types.feature_data import BLAST6Format, DNAFASTAFormat

from q2_parannot.blast.blast_plus import blast_version_text
from q2_parannot.errors import InputError
from q2_parannot.files.fasta import read_fasta
from q2_parannot.framework.formats import location, written
from q2_parannot.framework.scatter import Artifact, Context, action, scatter, versions
from q2_parannot.taxonomy.consensus import join_results, search_reads, split_queries
from q2_parannot.taxonomy.references import check_labelled


def classify_consensus(
    ctx: Context,
    query: Artifact,
    reference_reads: Artifact,
    reference_taxonomy: Artifact,
    maxaccepts: int = 10,
    perc_identity: float = 0.8,
    query_cov: float = 0.8,
    strand: str = "both",
    evalue: float = 0.001,
    output_no_hits: bool = True,
    min_consensus: float = 0.51,
    unassignable_label: str = "Unassigned",
    chunk_size: int = 250,
) -> tuple[Artifact, Artifact]:
    """The result of q2-feature-classifier's classify-consensus-blast, with the search split
    across workers. That plugin must be installed: it finds the consensus."""
    try:
        find_consensus = ctx.get_action("feature_classifier", "find_consensus_annotation")
    except ValueError as error:
        raise InputError(
            "classify-consensus needs the q2-feature-classifier plugin. Install it, or use QIIME "
            "2's distribution named qiime2 (amplicon before 2026.4)."
        ) from error
    reference_ids = (
        record.id for record in read_fasta(location(reference_reads.view(DNAFASTAFormat)))
    )
    check_labelled(reference_ids, reference_taxonomy.view(pd.Series).index)

    [chunks] = action(ctx, _split_queries)(query=query, chunk_size=chunk_size)
    settings = {
        "reference_reads": reference_reads,
        "maxaccepts": maxaccepts,
        "perc_identity": perc_identity,
        "query_cov": query_cov,
        "strand": strand,
        "evalue": evalue,
        "versions": versions("BLAST+", blast_version_text()),
    }
    parts = scatter(ctx, _search_reads, ({"query": chunk, **settings} for chunk in chunks.values()))
    [results] = action(ctx, _gather_search_results)(parts=parts, output_no_hits=output_no_hits)
    [classification] = find_consensus(
        search_results=results,
        reference_taxonomy=reference_taxonomy,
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

    split_queries(location(query), chunk_size, new_file)
    if not chunks:
        raise InputError("There are no query sequences to classify.")
    return chunks


def _search_reads(
    query: DNAFASTAFormat,
    reference_reads: DNAFASTAFormat,
    maxaccepts: int,
    perc_identity: float,
    query_cov: float,
    strand: str,
    evalue: float,
    versions: str,
) -> BLAST6Format:
    """Search one chunk of queries."""
    files = location(query), location(reference_reads)
    return written(
        BLAST6Format,
        lambda path: search_reads(
            *files,
            path,
            maxaccepts=maxaccepts,
            perc_identity=perc_identity,
            query_cov=query_cov,
            strand=strand,
            evalue=evalue,
        ),
    )


def _gather_search_results(parts: list[BLAST6Format], output_no_hits: bool) -> BLAST6Format:
    """Join the chunks' results."""
    return written(
        BLAST6Format, lambda path: join_results(list(map(location, parts)), path, output_no_hits)
    )
