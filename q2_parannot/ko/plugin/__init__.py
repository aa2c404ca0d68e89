"""The QIIME 2 layer of KO annotation."""
