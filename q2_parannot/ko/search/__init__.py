"""Searching a chunk of proteins against the profiles, fast or exhaustively."""
