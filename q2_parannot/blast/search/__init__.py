"""A search as a grid of tasks: its options, its plan, one task, and the merge."""
