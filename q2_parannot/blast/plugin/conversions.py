"""Actions that take over other plugins' references. Each docstring is the help that users see."""

from functools import partial

from q2_types.reference_db import NCBITaxonomyDirFmt

from q2_parannot.blast.databases.conversion import convert_database
from q2_parannot.blast.taxa.folder import import_taxdump
from q2_parannot.framework.formats import location, written
from q2_parannot.framework.scatter import Artifact, Context

from .formats import ParannotBlastDBDirFmt, TaxdumpDBDirFmt


def convert_ncbi_taxonomy(taxonomy: NCBITaxonomyDirFmt) -> TaxdumpDBDirFmt:
    """Make a TaxdumpDB from the NCBI taxonomy that other plugins use. That has no list of merged
    TaxIDs, so sequences that still carry one count as unplaced; fetch-taxdump's has."""
    return written(TaxdumpDBDirFmt, partial(import_taxdump, location(taxonomy)))


def convert_blast_db(ctx: Context, blastdb: Artifact) -> Artifact:
    """Make a database for this plugin's searches from the BLASTDB that q2-feature-classifier's
    makeblastdb gives."""
    # A method would have to import that plugin's format, and the plugin may not be installed.
    source = blastdb.view(blastdb.format)
    converted = written(ParannotBlastDBDirFmt, partial(convert_database, location(source)))
    return ctx.make_artifact("ParannotBlastDB", converted)
