from qiime2.plugin import Plugin
plugin = Plugin(name="parannot", version="0.1.0", website="x", package="q2_parannot")
