"""The samples' sequences: checking them, and dealing their proteins into chunks."""
