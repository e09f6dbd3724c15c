"""Figures of a record: its entropy, masks, genes and tracks, on one shared axis."""
