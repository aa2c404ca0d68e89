"""Shotgun profiling against markers or a gene catalogue."""
