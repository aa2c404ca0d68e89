"""From genes and reads to function: KO abundances, modules and pathways."""
