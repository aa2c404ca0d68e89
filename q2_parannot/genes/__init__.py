"""Finding the genes of contigs and genomes, and translating them."""
