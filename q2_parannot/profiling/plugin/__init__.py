"""The QIIME 2 layer of shotgun profiling."""
