"""Turns a handed-in file into what the reader shows. Nothing here uses the database or the site's settings.

The site imports only `kinds`, `names`, `bundle` and `preparing`. The rest parses, so it runs in a limited process.
"""
