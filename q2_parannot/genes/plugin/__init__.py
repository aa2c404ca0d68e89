"""The QIIME 2 layer of gene calling."""
