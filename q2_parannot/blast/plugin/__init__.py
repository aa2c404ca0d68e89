"""The QIIME 2 layer of BLAST searches."""
