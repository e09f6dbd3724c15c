"""ESM-2 (Lin et al. 2023) in onnxruntime: the input of the `esm` models."""
