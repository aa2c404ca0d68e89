"""Running tasks, threads and external programs."""
