"""The addresses that a learning platform calls."""
