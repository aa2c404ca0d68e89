"""Module completeness: the scores and their report."""
