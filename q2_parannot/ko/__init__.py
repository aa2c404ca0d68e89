"""KEGG Orthology annotation of proteins."""
