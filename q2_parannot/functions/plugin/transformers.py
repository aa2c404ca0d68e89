"""Imports, exports and views."""

from functools import partial

import pandas as pd
from qiime2 import Metadata

from ...framework.feature_tables import by_sample
from ...framework.formats import ParannotTSV, converted, location, written
from ...framework.registration import Transformers
from ...ko.database import stamp_of
from ...ko.plugin.formats import KofamAssignmentsDirFmt, KofamDBDirFmt
from ...tables import write_tsv
from ..definitions import import_definitions
from ..ko_tables import Assessable
from ..module_scores import COMPLETENESS_FILE
from ..quantify import STATS_FILE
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
def database_to_assessable(database: KofamDBDirFmt) -> Assessable:
    stored = database.read()
    kos = stored.kos["KO"].filter(stored.kos["assessable"]).to_pylist()
    return Assessable(frozenset(kos), stamp_of(stored.identity))


@transformer
def assignments_to_assessable(assignments: KofamAssignmentsDirFmt) -> Assessable:
    stored = assignments.read()
    return Assessable(frozenset(stored.assessable), stored.stamp)


@transformer
def completeness_to_dataframe(completeness: KeggModuleCompletenessDirFmt) -> pd.DataFrame:
    return pd.read_parquet(location(completeness) / COMPLETENESS_FILE)


@transformer
def completeness_to_metadata(completeness: KeggModuleCompletenessDirFmt) -> Metadata:
    stored = completeness.read()
    samples = pd.Index(stored.sample_ids, name="sample-id")
    modules = stored.modules["module"].to_pylist()
    return Metadata(pd.DataFrame(stored.matrix("completeness").T, samples, modules))


@transformer
def completeness_to_tsv(completeness: KeggModuleCompletenessDirFmt) -> ParannotTSV:
    return written(ParannotTSV, partial(write_tsv, location(completeness) / COMPLETENESS_FILE))


@transformer
def ko_stats_to_dataframe(stats: KofamStatsDirFmt) -> pd.DataFrame:
    return by_sample(stats.read().stats)


@transformer
def ko_stats_to_metadata(stats: KofamStatsDirFmt) -> Metadata:
    return Metadata(ko_stats_to_dataframe(stats))


@transformer
def ko_stats_to_tsv(stats: KofamStatsDirFmt) -> ParannotTSV:
    return written(ParannotTSV, partial(write_tsv, location(stats) / STATS_FILE))
