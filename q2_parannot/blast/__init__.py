"""BLAST searches split by query and database, with the answer of one whole search."""
