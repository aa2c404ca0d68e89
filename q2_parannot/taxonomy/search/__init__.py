"""Choosing the BLAST search that finds every candidate of an ASV."""
