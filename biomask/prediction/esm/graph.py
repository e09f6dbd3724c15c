"""Writing ONNX graphs an operator at a time."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from biomask.prediction.runtime import open_session

_FUSED = "com.microsoft"  # onnxruntime's own operators
_OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
_IR_VERSION = 8

Operand = str | NDArray[Any]  # the name of a value, or a constant


class Graph:
    """Each method adds operators and returns the name of their result."""

    def __init__(self, *, int8: bool) -> None:
        self._int8 = int8
        self._model = helper.make_model(
            helper.make_graph([], "biomask", [], []), opset_imports=_OPSETS, ir_version=_IR_VERSION
        )

    def input(self, name: str, dtype: type, shape: list[int | str]) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._model.graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def constant(self, values: NDArray[Any]) -> str:
        constants = self._model.graph.initializer
        constants.append(numpy_helper.from_array(values, f"c{len(constants)}"))
        return str(constants[-1].name)

    def apply(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        inputs = [x if isinstance(x, str) else self.constant(x) for x in operands]
        result = f"v{len(self._model.graph.node)}"
        self._model.graph.node.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def fused(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        return self.apply(operator, *operands, domain=_FUSED, **attributes)

    def linear(self, values: str, weight: NDArray[np.float32], bias: NDArray[np.float32]) -> str:
        """`values @ weight.T + bias`. In int8 each output has its own scale."""
        if not self._int8:
            return self.apply("Add", self.apply("MatMul", values, weight.T), bias)
        scales = np.maximum(abs(weight).max(1) / 127, np.finfo(np.float32).tiny)
        rounded = np.rint(weight.T / scales).astype(np.int8)
        zeros = np.zeros(len(scales), np.int8)
        return self.fused("DynamicQuantizeMatMul", values, rounded, scales, zeros, bias)

    def finish(self, **outputs: str) -> bytes:
        for name, value in outputs.items():
            self._model.graph.node.append(helper.make_node("Identity", [value], [name]))
            result = helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            self._model.graph.output.append(result)
        return bytes(self._model.SerializeToString())


def int8_saturates() -> bool:
    """Whether sums of signed 8-bit products overflow here, as they do on x86 without VNNI.

    Unsigned weights cure that at half the speed, so only such processors get them.
    """
    graph, ones = Graph(int8=True), np.ones((64, 64), np.float32)
    sums = graph.linear(graph.input("values", np.float32, [64, 64]), ones, 0 * ones[0])
    [found] = open_session(graph.finish(sums=sums)).run(None, {"values": ones})
    return not np.allclose(found, 64, rtol=0.01)
