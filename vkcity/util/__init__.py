"""Hashes, caches, threads and worker processes. Nothing here knows of worlds."""
