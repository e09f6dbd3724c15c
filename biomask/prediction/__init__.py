"""Tracks, the models that predict them, and measures of their accuracy."""

DEFAULT_MODEL = "neural"
PACKAGED_MODELS = (DEFAULT_MODEL, "hmm", "esm-8m", "esm-35m", "esm", "esm-650m")
