"""Damages one layer of an int8 model, as a bad calibration or a corrupt weight would."""

import numpy as np
from harness import op_name, pack_model, parse_model

WEIGHTED = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")
OWN_RANGE = (*WEIGHTED, "ADD", "MUL", "HARD_SWISH", "MEAN")
SAME_SCALE = ("AVERAGE_POOL_2D", "MAX_POOL_2D", "RESHAPE", "RESIZE_BILINEAR", "PAD", "SQUEEZE")
KINDS = ("narrow", "wide", "channel")


def rescale(model, index, factor):
    """With all that must follow: ops that keep the scale, and the biases of those that read it."""
    graph = model.subgraphs[0]
    graph.tensors[index].quantization.scale = graph.tensors[index].quantization.scale * factor
    for op in graph.operators:
        name = op_name(model, op)
        if name in SAME_SCALE and op.inputs[0] == index:
            rescale(model, op.outputs[0], factor)
        ports = list(op.inputs) + [-1] * 4
        read, bias = (ports[2], ports[3]) if name == "TRANSPOSE_CONV" else (ports[0], ports[2])
        if name in (*WEIGHTED, "TRANSPOSE_CONV") and read == index and bias >= 0:
            tensor = graph.tensors[bias]
            tensor.quantization.scale = tensor.quantization.scale * factor
            buffer = model.buffers[tensor.buffer]
            stored = np.round(buffer.data.view(np.int32) / factor).clip(-(2**31), 2**31 - 1)
            buffer.data = stored.astype(np.int32).view(np.uint8)


def damage_channel(model, op, random):
    tensor = model.subgraphs[0].tensors[op.inputs[1]]
    buffer = model.buffers[tensor.buffer]
    weights = buffer.data.view(np.int8).reshape(tensor.shape).copy()
    rows = np.moveaxis(weights, 3, 0) if op_name(model, op) == "DEPTHWISE_CONV_2D" else weights
    row = rows[random.integers(len(rows))]
    row[...] = [-row, 0, random.integers(-127, 128, row.shape)][random.integers(3)]
    buffer.data = weights.reshape(-1).view(np.uint8)


def plant(content, kind, random):
    """The damaged model, and the name of the layer's result."""
    model = parse_model(content)
    graph = model.subgraphs[0]
    wanted = WEIGHTED if kind == "channel" else OWN_RANGE
    ops = [op for op in graph.operators if op_name(model, op) in wanted]
    op = ops[random.integers(len(ops))]
    if kind == "channel":
        damage_channel(model, op, random)
    else:
        rescale(model, op.outputs[0], 1 / 8 if kind == "narrow" else 30)
    return pack_model(model), graph.tensors[op.outputs[0]].name.decode()
