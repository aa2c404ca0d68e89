"""A run's hits: gathering, storing and reading them."""
