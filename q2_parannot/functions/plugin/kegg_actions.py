"""The actions on modules and pathways. Each docstring is the help that users see."""

from functools import partial
from pathlib import Path

import biom
import pandas as pd
import qiime2
from q2_types.feature_table import BIOMV210Format

from q2_parannot.errors import InputError
from q2_parannot.framework.feature_tables import frame_of, from_biom, to_biom, to_taxonomy
from q2_parannot.framework.formats import written
from q2_parannot.functions import summary
from q2_parannot.functions.kegg.api import KEGG_API, fetch_definitions
from q2_parannot.functions.ko_tables import Assessable
from q2_parannot.functions.modules import abundance
from q2_parannot.functions.modules import scores as module_scores
from q2_parannot.functions.modules.summary import write_summary
from q2_parannot.functions.pathways import collapse
from q2_parannot.ko.kofam.database import STAMP_PREFIX

from .formats import KeggDefinitionsDirFmt, KeggModuleCompletenessDirFmt


def fetch_kegg_definitions(url: str = KEGG_API) -> KeggDefinitionsDirFmt:
    """Download KEGG's module definitions and KO hierarchy, which takes a minute or two. KEGG
    provides its API for academic use only."""
    return written(KeggDefinitionsDirFmt, partial(fetch_definitions, url=url))


def score_modules(
    ko_table: BIOMV210Format,
    definitions: KeggDefinitionsDirFmt,
    db: Assessable | None = None,
    min_count: float = 0.0,
) -> KeggModuleCompletenessDirFmt:
    """Score how complete each KEGG module is in each sample, from 0 to 1, and list the steps that
    it lacks. A KO is present if it is above zero and reaches min_count; copies add nothing."""
    table = biom.load_table(str(ko_table))  # with its ID, which q2-types would drop
    stamp = str(table.table_id)
    if db and stamp.startswith(STAMP_PREFIX) and stamp != db.stamp:
        raise InputError(
            f"The table was made with {stamp}, not {db.stamp}. Give that database, or the "
            "assignments behind the table."
        )
    return written(
        KeggModuleCompletenessDirFmt,
        partial(
            module_scores.score_modules,
            from_biom(table),
            definitions.read(),
            db,
            min_count=min_count,
        ),
    )


def quantify_modules(ko_table: biom.Table, definitions: KeggDefinitionsDirFmt) -> biom.Table:
    """Give each KEGG module the abundance of its scarcest step. A complex counts as its scarcest
    part, and alternatives add up. A module that lacks a step gets none."""
    return to_biom(abundance.quantify_modules(from_biom(ko_table), definitions.read()))


def summarize_modules(
    output_dir: str,
    completeness: KeggModuleCompletenessDirFmt,
    min_completeness: float = 0.5,
    metadata: qiime2.Metadata | None = None,
) -> None:
    """Show module completeness as a heatmap for each class of module."""
    write_summary(completeness.read(), min_completeness, Path(output_dir), frame_of(metadata))


def summarize_functions(
    output_dir: str,
    table: biom.Table,
    definitions: KeggDefinitionsDirFmt | None = None,
    metadata: qiime2.Metadata | None = None,
) -> None:
    """Show a KO, pathway or module table's composition and a PCoA of its Bray-Curtis distances.
    With metadata, test each categorical column by PERMANOVA, and rank the features that differ
    between its groups by Kruskal-Wallis tests. Each sample is first scaled to sum to 1."""
    known = None if definitions is None else definitions.read()
    summary.write_summary(from_biom(table), known, Path(output_dir), frame_of(metadata))


def collapse_pathways(
    ko_table: biom.Table,
    definitions: KeggDefinitionsDirFmt,
    multi_pathway: str = "split",
    exclude_categories: list[str] | None = None,
) -> tuple[biom.Table, pd.Series]:
    """Add up a KO table by KEGG pathway. A value for a pathway does not show that the whole
    pathway is there: score-modules answers that."""
    table, lineages = collapse(
        from_biom(ko_table), definitions.read().memberships, multi_pathway, exclude_categories or ()
    )
    if not lineages:
        raise InputError(
            "The KO table is empty, so there is nothing to collapse. Give a table that has KOs."
        )
    return to_biom(table), to_taxonomy(lineages)
