"""Checking a refinement's inputs against each other, and choosing its search."""

from q2_parannot.blast.databases.alias import taxids_present
from q2_parannot.blast.databases.database import BlastDatabase
from q2_parannot.blast.search.options import SearchOptions
from q2_parannot.errors import InputError
from q2_parannot.files.fasta import SequenceFile
from q2_parannot.files.scratch import scratch_folder
from q2_parannot.taxonomy.labels.table import TaxonomyTable
from q2_parannot.taxonomy.references import LabelReference, Reference, check_labelled
from q2_parannot.taxonomy.refinement.reconcile import check_overlap

from .cutoffs import Cutoffs, Query


def choose_search(
    sequences: SequenceFile,
    table: TaxonomyTable,
    database: BlastDatabase,
    reference: Reference,
    cutoffs: Cutoffs,
    max_targets: int,
) -> SearchOptions:
    if not database.nucleotide:
        raise InputError(
            "Refining a taxonomy needs a nucleotide database, and this one is protein."
        )
    queries = {
        record.id: Query(len(record.sequence), len(record.sequence.translate(None, b"ACGT")))
        for record in sequences.records()
    }
    check_overlap(queries, table)
    if isinstance(reference, LabelReference):
        check_labelled(database.subject_ids(), reference.labels)
    else:
        _check_has_taxids(database)
    return cutoffs.search_options(queries.values(), database.identity.letters, max_targets)


def _check_has_taxids(database: BlastDatabase) -> None:
    layout = database.layout()
    if not layout.indexes_taxids:
        return  # version 4 can have TaxIDs, but cannot say so quickly
    with scratch_folder() as scratch:
        if not taxids_present(scratch, layout).any():
            raise InputError(
                "The database has no TaxIDs. Build it with them, or give a reference taxonomy in "
                "place of the taxdump."
            )
