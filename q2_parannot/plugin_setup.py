"""The plugin that QIIME 2 loads."""

from qiime2.plugin import Plugin

from . import __version__
from .blast.plugin import registration as blast
from .framework.formats import ParannotTSV
from .framework.visible_warnings import forward_warnings
from .functions.plugin import registration as functions
from .genes.plugin import registration as genes
from .ko.plugin import registration as ko
from .profiling.plugin import registration as profiling
from .taxonomy.plugin import registration as taxonomy

plugin = Plugin(
    name="parannot",
    version=__version__,
    website="https://library.qiime2.org",
    package="q2_parannot",
    short_description="Parallel annotation of microbiome sequences.",
    description="KEGG Orthology annotation, BLAST searches, taxonomy refinement and shotgun "
    "profiling, in parallel on a laptop or a cluster.",
)
forward_warnings()
plugin.register_formats(ParannotTSV)
genes.register(plugin)
ko.register(plugin)
blast.register(plugin)
taxonomy.register(plugin)
profiling.register(plugin)
functions.register(plugin)
