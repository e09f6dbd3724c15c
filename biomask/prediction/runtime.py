"""onnxruntime, set up once for every network."""

import os
from typing import Any

_CPU, _GPU = "CPUExecutionProvider", "CUDAExecutionProvider"


def has_gpu() -> bool:
    """Whether onnxruntime's CUDA build is installed."""
    return _GPU in _onnxruntime().get_available_providers()


def open_session(graph: bytes, *, on_gpu: bool = False, unsigned_weights: bool = False) -> Any:
    """A session that computes on the calling thread.

    Threads take a protein each, which is faster than sharing one and cannot change its rounding.
    """
    onnxruntime = _onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every length seen
    options.log_severity_level = 4
    options.add_session_config_entry("session.x64quantprecision", str(int(unsigned_weights)))
    return onnxruntime.InferenceSession(graph, options, [_GPU, _CPU] if on_gpu else [_CPU])


def _onnxruntime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or it reports usage to its makers
    import onnxruntime

    return onnxruntime
