"""Predicting buried residues: the models, their training and their measurement."""
