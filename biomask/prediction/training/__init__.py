"""Making models. Only this folder needs PyTorch."""
