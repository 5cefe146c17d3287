"""What TensorFlow's interpreter makes of a model, against what the model's numbers mean."""

import numpy as np
from harness import in_child, interpreter, op_name, pack_model, parse_model, schema

REFUSES, ABORTS, MISCOMPUTES, RIGHT = "refuses", "aborts", "miscomputes", "right"
DTYPES = {
    getattr(schema.TensorType, name.upper()): np.dtype(name)
    for name in ("int8", "uint8", "int16", "int32", "int64")
}


def has_scale(tensor):
    return bool(tensor.quantization and tensor.quantization.scale is not None) and bool(
        len(tensor.quantization.scale)
    )


def real_values(stored, tensor):
    if not has_scale(tensor):
        return stored
    shape = [1] * stored.ndim
    if len(tensor.quantization.scale) > 1:
        shape[tensor.quantization.quantizedDimension] = -1
    scales = np.reshape(tensor.quantization.scale, shape)
    zero_points = np.reshape(tensor.quantization.zeroPoint, shape)
    return ((stored.astype(np.float64) - zero_points) * scales).astype(np.float32)


def float_twin(content):
    """The same graph on real numbers."""
    model = parse_model(content)
    graph = model.subgraphs[0]
    for tensor in filter(has_scale, graph.tensors):
        buffer = model.buffers[tensor.buffer]
        if buffer.data is not None:
            stored = np.frombuffer(buffer.data, DTYPES[tensor.type]).reshape(tensor.shape)
            buffer.data = np.frombuffer(real_values(stored, tensor).tobytes(), np.uint8)
        tensor.type, tensor.quantization = schema.TensorType.FLOAT32, None
    for op in graph.operators:
        if op_name(model, op) == "QUANTIZE":
            code = model.operatorCodes[op.opcodeIndex]
            code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.CAST
    return pack_model(model)


def run(content, inputs, resolver):
    """The real values of each output for real inputs, or REFUSES or ABORTS."""

    def work():
        try:
            runner = interpreter(content, resolver)
            for port, value in zip(runner.get_input_details(), inputs, strict=True):
                scale, zero_point = port["quantization"]
                if scale > 0:
                    limits = np.iinfo(port["dtype"])
                    value = np.clip(np.round(value / scale) + zero_point, limits.min, limits.max)
                runner.set_tensor(port["index"], np.asarray(value).astype(port["dtype"]))
            runner.invoke()
        except (ValueError, RuntimeError):
            return REFUSES
        graph = parse_model(content).subgraphs[0]
        return [real_values(runner.get_tensor(i), graph.tensors[i]) for i in graph.outputs]

    return in_child(work) or ABORTS


def verdict(content, inputs, wanted, resolver, steps=2.5):
    """Right means within `steps` of 8 bits over the output's range, once clamped to that."""
    got = run(content, inputs, resolver)
    if isinstance(got, str):
        return got
    graph = parse_model(content).subgraphs[0]
    tensor = graph.tensors[graph.outputs[0]]
    low, high = wanted.min(), wanted.max()
    if has_scale(tensor) and tensor.quantization.scale[0] > 0:
        limits = np.iinfo(DTYPES[tensor.type])
        low, high = real_values(np.array([limits.min, limits.max]), tensor)
    error = np.abs(got[0].reshape(wanted.shape) - np.clip(wanted, low, high)).max()
    return RIGHT if error <= steps * (high - low) / 255 else MISCOMPUTES
