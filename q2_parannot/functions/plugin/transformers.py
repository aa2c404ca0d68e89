"""Imports, exports and views."""

from functools import partial

import pandas as pd
from qiime2 import Metadata

from q2_parannot.files.tables import write_table, write_tsv
from q2_parannot.framework.feature_tables import as_metadata, by_sample
from q2_parannot.framework.formats import ParannotTSV, converted, written
from q2_parannot.framework.registration import Transformers
from q2_parannot.functions.kegg.definitions import import_definitions
from q2_parannot.functions.ko_tables import Assessable
from q2_parannot.functions.modules.scores import COMPLETENESS_FILE
from q2_parannot.functions.quantify import STATS_FILE
from q2_parannot.ko.plugin.formats import KofamAssignmentsDirFmt, KofamDBDirFmt

from .formats import (
    KeggDefinitionsDirFmt,
    KeggFolder,
    KeggModuleCompletenessDirFmt,
    KofamStatsDirFmt,
)

transformer = Transformers()


@transformer
def kegg_folder_to_definitions(folder: KeggFolder) -> KeggDefinitionsDirFmt:
    return converted(folder, KeggDefinitionsDirFmt, import_definitions)


@transformer
def definitions_to_dataframe(definitions: KeggDefinitionsDirFmt) -> pd.DataFrame:
    return definitions.read().listing().to_pandas().set_index("id")


@transformer
def definitions_to_metadata(definitions: KeggDefinitionsDirFmt) -> Metadata:
    return as_metadata(definitions_to_dataframe(definitions))


@transformer
def definitions_to_tsv(definitions: KeggDefinitionsDirFmt) -> ParannotTSV:
    return written(ParannotTSV, partial(write_table, definitions.read().listing()))


@transformer
def database_to_assessable(database: KofamDBDirFmt) -> Assessable:
    stored = database.read()
    kos = stored.kos["KO"].filter(stored.kos["assessable"]).to_pylist()
    return Assessable(frozenset(kos), stored.identity.stamp)


@transformer
def assignments_to_assessable(assignments: KofamAssignmentsDirFmt) -> Assessable:
    stored = assignments.read()
    return Assessable(frozenset(stored.assessable), stored.stamp)


@transformer
def completeness_to_dataframe(completeness: KeggModuleCompletenessDirFmt) -> pd.DataFrame:
    return pd.read_parquet(completeness.read().folder / COMPLETENESS_FILE)


@transformer
def completeness_to_metadata(completeness: KeggModuleCompletenessDirFmt) -> Metadata:
    stored = completeness.read()
    samples = pd.Index(stored.sample_ids, name="sample-id")
    modules = stored.modules["module"].to_pylist()
    return Metadata(pd.DataFrame(stored.matrix("completeness").T, samples, modules))


@transformer
def completeness_to_tsv(completeness: KeggModuleCompletenessDirFmt) -> ParannotTSV:
    return written(ParannotTSV, partial(write_tsv, completeness.read().folder / COMPLETENESS_FILE))


@transformer
def ko_stats_to_dataframe(stats: KofamStatsDirFmt) -> pd.DataFrame:
    return by_sample(stats.read().stats)


@transformer
def ko_stats_to_metadata(stats: KofamStatsDirFmt) -> Metadata:
    return Metadata(ko_stats_to_dataframe(stats))


@transformer
def ko_stats_to_tsv(stats: KofamStatsDirFmt) -> ParannotTSV:
    return written(ParannotTSV, partial(write_tsv, stats.read().folder / STATS_FILE))
