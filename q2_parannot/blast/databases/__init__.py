"""BLAST databases: building, linking and checking them."""
