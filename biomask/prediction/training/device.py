"""Where PyTorch runs, and at what precision."""

import functools

import torch


@functools.cache
def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@functools.cache
def has_fast_bfloat16() -> bool:
    if best_device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fast_arithmetic() -> torch.autocast:
    """A context for matrix products in bfloat16, on hardware that has it."""
    return torch.autocast(best_device().type, torch.bfloat16, enabled=has_fast_bfloat16())
