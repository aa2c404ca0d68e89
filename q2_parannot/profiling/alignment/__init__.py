"""Aligning reads with Bowtie2, or importing their alignments."""
