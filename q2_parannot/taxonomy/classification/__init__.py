"""A taxon for every query of a search, from its hits alone."""
