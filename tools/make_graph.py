#!/usr/bin/env python3
"""Writes a valid float .tflite of a given size and shape, for benchmarks. SIZE counts tiny ops, or
for the shapes `layers` and `table` megabytes of weights."""

import argparse
import math
import random
from pathlib import Path

from tflite_writer import Graph, Model

WIDTH = 8
ROW = [1, WIDTH]


def dense(graph: Graph, scope: str, x: int, deviation: float = 0.3) -> int:
    width = graph.tensors[x]["shape"][-1]
    kernel = graph.constant("kernel", [width, width], deviation)
    return graph.op(scope, "FULLY_CONNECTED", x, kernel, graph.constant("bias", [width], deviation))


def stacked(graph: Graph, x: int, ops: int) -> int:
    for layer in range(ops // 2):
        x = graph.op(f"layer{layer}", "TANH", dense(graph, f"layer{layer}", x))
    return x


def blocks(graph: Graph, size: int, seed: int) -> None:
    """Random residual and branching blocks. A side input feeds every eighth, as an attention mask
    does, so there are few cut points and few identical blocks."""
    choose = random.Random(seed)
    x, mask = graph.input("input", ROW), graph.input("mask", ROW)
    block = 0
    while len(graph.operators) < size:
        scope, total = f"stage{block // 16}/block{block}", x
        for _ in range(choose.randint(1, 3)):
            branch = x
            for _ in range(choose.randint(1, 3)):
                branch = dense(graph, scope, branch)
                branch = graph.op(scope, choose.choice(["TANH", "LOGISTIC"]), branch)
            total = graph.op(scope, "ADD", total, branch)
        masked = graph.op(scope, "MUL", total, mask) if block % 8 == 0 else total
        x = graph.op(scope, "TANH", masked)
        block += 1
    graph.outputs.append(x)


def chain(graph: Graph, size: int, seed: int) -> None:
    """One layer after the other."""
    graph.outputs.append(stacked(graph, graph.input("input", ROW), size))


def fan(graph: Graph, size: int, seed: int) -> None:
    """All ops read one tensor and one kernel, and one concatenation reads them all."""
    x = graph.op("stem", "TANH", graph.input("input", ROW))
    kernel = graph.constant("kernel", [WIDTH, WIDTH], 0.3)
    heads = [
        graph.op(f"head{head}", "FULLY_CONNECTED", x, kernel, graph.constant("bias", [WIDTH], 0.3))
        for head in range(size)
    ]
    graph.outputs.append(graph.op("join", "CONCATENATION", *heads, shape=[size, WIDTH]))


def ports(graph: Graph, size: int, seed: int) -> None:
    """An input and an output for every ten ops."""
    for _ in range(size // 10):
        graph.outputs.append(stacked(graph, graph.input("input", ROW), 10))
    graph.add_signature("serving_default")


def signatures(graph: Graph, size: int, seed: int) -> None:
    """A subgraph with a signature for every ten ops."""
    for index in range(size // 10):
        own = Graph(graph.model) if index else graph
        chain(own, 10, seed)
        own.add_signature(f"task{index}" if index else "serving_default")


def calls(graph: Graph, size: int, seed: int) -> None:
    """A chain of IF ops, each with two subgraphs of ten ops."""
    x, condition = graph.input("input", ROW), graph.input("condition", [1], type="BOOL")
    for index in range(size // 20):
        then, otherwise = Graph(graph.model), Graph(graph.model)
        chain(then, 10, seed)
        chain(otherwise, 10, seed)
        branches = {"then_subgraph_index": then.index, "else_subgraph_index": otherwise.index}
        x = graph.op(f"choice{index}", "IF", condition, x, shape=ROW, **branches)
    graph.outputs.append(x)


def layers(graph: Graph, size: int, seed: int) -> None:
    """A hundred residual layers, as wide as the size asks for."""
    width = math.isqrt(size * 2500)
    x = graph.input("input", [1, width])
    for layer in range(100):
        scope = f"layer{layer}"
        branch = dense(graph, scope, x, 0.1 / math.sqrt(width))
        x = graph.op(scope, "ADD", x, graph.op(scope, "TANH", branch))
    graph.outputs.append(x)


def table(graph: Graph, size: int, seed: int) -> None:
    """One embedding table, of which four rows are looked up."""
    width = 1000
    rows = graph.constant("table", [size * 250, width], 1)
    ids = graph.input("ids", [4], type="INT32")
    found = graph.op("embedding", "EMBEDDING_LOOKUP", ids, rows, shape=[4, width])
    graph.outputs.append(graph.op("head", "TANH", found))


SHAPES = {f.__name__: f for f in (blocks, chain, fan, ports, signatures, calls, layers, table)}


def write(path: Path, shape: str, size: int, seed: int = 0) -> None:
    model = Model(seed)
    SHAPES[shape](Graph(model), size, seed)
    model.write(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int, metavar="SIZE")
    parser.add_argument("output", type=Path, metavar="OUT.tflite")
    parser.add_argument("seed", type=int, nargs="?", default=0, metavar="SEED")
    parser.add_argument("--shape", choices=SHAPES, default="blocks")
    arguments = parser.parse_args()
    write(arguments.output, arguments.shape, arguments.size, arguments.seed)
