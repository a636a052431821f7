"""The one adapter around pylti1p3next. Nothing outside this package imports the library."""
