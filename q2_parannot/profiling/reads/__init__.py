"""Shotgun reads: checking them, and dealing them into chunks."""
