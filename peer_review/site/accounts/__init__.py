"""Accounts with a password. A host project brings its own."""
