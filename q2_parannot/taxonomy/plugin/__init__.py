"""The QIIME 2 layer of taxonomy refinement."""
