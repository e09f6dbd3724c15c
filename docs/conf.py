"""Sphinx builds these pages and the API reference: `sphinx-build -W docs build/docs`."""

project = "biomask"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3
autodoc_typehints = "none"
napoleon_use_ivar = True
