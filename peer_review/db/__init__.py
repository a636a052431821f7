"""Bulk reads and writes, row locks and cached counts, for every feature."""
