"""KEGG's modules and pathways: fetching, parsing and storing their definitions."""
