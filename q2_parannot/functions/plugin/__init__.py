"""The QIIME 2 layer of functional profiling."""
