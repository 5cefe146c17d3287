#!/usr/bin/env python3
"""Writes a valid float .tflite of about N tiny ops, for graph-size benchmarks.

usage: make_graph.py N OUT.tflite [SEED]

Random residual and branching blocks; a side input feeds every eighth block, as an
attention mask does, so the graph has few cut points and few identical blocks.
"""

import os
import random
import sys

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import numpy as np
from tensorflow.lite.python import schema_py_generated as fb
from tensorflow.lite.tools import flatbuffer_utils

WIDTH = 8
KINDS = ["FULLY_CONNECTED", "ADD", "MUL", "TANH", "LOGISTIC"]
OPTIONS = {"FULLY_CONNECTED": "FullyConnectedOptions", "ADD": "AddOptions", "MUL": "MulOptions"}


def build(size: int, seed: int) -> fb.ModelT:
    choose, weights = random.Random(seed), np.random.default_rng(seed)
    model, graph = fb.ModelT(), fb.SubGraphT()
    model.version, model.subgraphs, model.buffers = 3, [graph], [fb.BufferT()]
    model.operatorCodes, graph.tensors, graph.operators = [], [], []
    for kind in KINDS:
        code = fb.OperatorCodeT()
        code.builtinCode = code.deprecatedBuiltinCode = getattr(fb.BuiltinOperator, kind)
        model.operatorCodes.append(code)

    def tensor(name: str, shape: list[int], constant: bool = False) -> int:
        entry = fb.TensorT()
        entry.name, entry.shape = f"{name}_{len(graph.tensors)}", shape
        if constant:
            buffer = fb.BufferT()
            buffer.data = weights.normal(0, 0.3, shape).astype(np.float32).ravel().view(np.uint8)
            entry.buffer = len(model.buffers)
            model.buffers.append(buffer)
        graph.tensors.append(entry)
        return len(graph.tensors) - 1

    def op(scope: str, kind: str, *inputs: int) -> int:
        entry = fb.OperatorT()
        entry.opcodeIndex, entry.inputs = KINDS.index(kind), list(inputs)
        if kind == "FULLY_CONNECTED":
            entry.inputs += [tensor("kernel", [WIDTH, WIDTH], True), tensor("bias", [WIDTH], True)]
        if kind in OPTIONS:
            entry.builtinOptionsType = getattr(fb.BuiltinOptions, OPTIONS[kind])
            entry.builtinOptions = getattr(fb, OPTIONS[kind] + "T")()
        entry.outputs = [tensor(f"{scope}/{kind.lower()}", [1, WIDTH])]
        graph.operators.append(entry)
        return entry.outputs[0]

    x, mask = graph.inputs = [tensor("input", [1, WIDTH]), tensor("mask", [1, WIDTH])]
    block = 0
    while len(graph.operators) < size:
        scope, total = f"stage{block // 16}/block{block}", x
        for _ in range(choose.randint(1, 3)):
            branch = x
            for _ in range(choose.randint(1, 3)):
                branch = op(scope, "FULLY_CONNECTED", branch)
                branch = op(scope, choose.choice(["TANH", "LOGISTIC"]), branch)
            total = op(scope, "ADD", total, branch)
        x = op(scope, "TANH", op(scope, "MUL", total, mask) if block % 8 == 0 else total)
        block += 1
    graph.outputs = [x]
    return model


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    seed = int(sys.argv[3]) if len(sys.argv) > 3 else 0
    flatbuffer_utils.write_model(build(int(sys.argv[1]), seed), sys.argv[2])
