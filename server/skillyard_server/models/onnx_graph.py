"""Collects the nodes and constants of an ONNX Runtime graph."""

from collections.abc import Mapping, Sequence
from typing import Any

import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

RUNTIME = "com.microsoft"  # The domain of ONNX Runtime's own operators.
FLOAT, INT32, INT64 = TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64
Inputs = Mapping[str, tuple[int, Sequence[int | str]]]  # Each one's type and shape.

_LARGEST_INLINE = 1024  # Bytes. Weights go beside the graph, which may not pass 2 GB.


class OnnxGraph:
    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: dict[str, NDArray[Any]] = {}

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Adds a node, and returns the name of its output."""
        return self.several(1, kind, *inputs, **attributes)[0]

    def several(
        self, outputs: int, kind: str, *inputs: str | NDArray[Any], **attributes: Any
    ) -> list[str]:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        results = [f"n{len(self._nodes)}_{at}" for at in range(outputs)]
        self._nodes.append(helper.make_node(kind, names, results, **attributes))
        return results

    def serialized(self, inputs: Inputs, outputs: Sequence[str]) -> bytes:
        """With its weights in it, which may not pass 2 GB. The outputs are float32."""
        constants = [numpy_helper.from_array(a, name) for name, a in self._constants.items()]
        return self._model(inputs, outputs, constants)

    def session(
        self, inputs: Inputs, outputs: Sequence[str], options: onnxruntime.SessionOptions
    ) -> onnxruntime.InferenceSession:
        """For weights of any size."""
        constants, large = [], {}
        for name, array in self._constants.items():
            if array.nbytes <= _LARGEST_INLINE:
                constants.append(numpy_helper.from_array(array, name))
                continue
            kind = helper.np_dtype_to_tensor_dtype(array.dtype)
            place = TensorProto(name=name, data_type=kind, dims=array.shape)
            place.data_location = TensorProto.EXTERNAL
            place.external_data.add(key="location", value=name)
            constants.append(place)
            large[name] = onnxruntime.OrtValue.ortvalue_from_numpy(array)
        if large:
            options.add_external_initializers([*large], [*large.values()])
        return onnxruntime.InferenceSession(self._model(inputs, outputs, constants), options)

    def _model(self, inputs: Inputs, outputs: Sequence[str], constants: list[TensorProto]) -> bytes:
        value = helper.make_tensor_value_info
        graph = helper.make_graph(
            self._nodes,
            "graph",
            [value(name, kind, shape) for name, (kind, shape) in inputs.items()],
            [value(name, FLOAT, None) for name in outputs],
            constants,
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        return bytes(model.SerializeToString())

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"c{len(self._constants)}"
        self._constants[name] = array if array.flags.c_contiguous else array.copy()
        return name
