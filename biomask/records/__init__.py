"""Masks and predictions as parts of `SeqRecord` objects."""
