"""Refining an ASV taxonomy with BLAST evidence."""
