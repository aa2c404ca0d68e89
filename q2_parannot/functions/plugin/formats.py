"""Semantic types, and the formats that they are stored in and imported from."""

from qiime2.plugin import SemanticType

from q2_parannot.framework.formats import Folder, StoredFormat, files_named
from q2_parannot.functions.kegg.definitions import KeggDefinitions as Definitions
from q2_parannot.functions.modules.scores import ModuleCompleteness
from q2_parannot.functions.quantify import KOStats

KeggDefinitions = SemanticType("KeggDefinitions")
KeggModuleCompleteness = SemanticType("KeggModuleCompleteness")
KofamStats = SemanticType("KofamStats")


class KeggDefinitionsDirFmt(StoredFormat[Definitions]):
    """KEGG's module definitions, and the KOs of its pathways."""

    STORED = Definitions


class KeggModuleCompletenessDirFmt(StoredFormat[ModuleCompleteness]):
    """How complete each module is in each sample, and what it lacks."""

    STORED = ModuleCompleteness


class KofamStatsDirFmt(StoredFormat[KOStats]):
    """How much of each sample is on genes with a KO."""

    STORED = KOStats


class KeggFolder(Folder):
    """A table or flat file of KEGG's modules, its KO hierarchy, or both."""

    files = files_named(r"(modules\.(txt|tsv|csv)|ko00001\.(keg|json))$")


STORED_TYPES = {
    KeggDefinitions: KeggDefinitionsDirFmt,
    KeggModuleCompleteness: KeggModuleCompletenessDirFmt,
    KofamStats: KofamStatsDirFmt,
}
EXCHANGE_FORMATS = (KeggFolder,)
