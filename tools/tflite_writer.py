"""Writes float .tflite models of any size without TensorFlow: flatc packs the graph, and large
weights are streamed behind it."""

import json
import math
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

SCHEMA = Path(__file__).parents[1] / "core/formats/tflite/Wire.fbs"
OPTIONS = {
    "ADD": "AddOptions",
    "CONCATENATION": "ConcatenationOptions",
    "FULLY_CONNECTED": "FullyConnectedOptions",
    "IF": "IfOptions",
    "MUL": "MulOptions",
}
MOST_ELEMENTS_INSIDE = 1024
PIECE = 1 << 20

Table = dict[str, Any]


class Model:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.kinds: list[str] = []
        self.subgraphs: list[Table] = []
        self.signatures: list[Table] = []
        self.buffers: list[Table] = [{}]
        self.streamed: list[tuple[Table, float]] = []

    def random_buffer(self, count: int, deviation: float) -> int:
        if count <= MOST_ELEMENTS_INSIDE:
            values = self.random.normal(0, deviation, count).astype(np.float32)
            self.buffers.append({"data": list(values.tobytes())})
        else:
            self.buffers.append({"size": 4 * count})
            self.streamed.append((self.buffers[-1], deviation))
        return len(self.buffers) - 1

    def as_json(self) -> str:
        model = {
            "version": 3,
            "operator_codes": [{"builtin_code": kind} for kind in self.kinds],
            "subgraphs": self.subgraphs,
            "buffers": self.buffers,
            "signature_defs": self.signatures,
        }
        return json.dumps(model)

    def write(self, path: Path) -> None:
        # The packed graph is smaller than twice its text.
        end = 2 * len(self.as_json()) if self.streamed else 0
        for buffer, _ in self.streamed:
            buffer["offset"] = end + -end % 64
            end = buffer["offset"] + buffer["size"]
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch) / "model.json"
            source.write_text(self.as_json())
            subprocess.run(
                ["flatc", "--no-warnings", "-o", scratch, "-b", SCHEMA, source], check=True
            )
            graph = source.with_suffix(".bin").read_bytes()
        with path.open("wb") as file:
            file.write(graph)
            for buffer, deviation in self.streamed:
                file.seek(buffer["offset"])
                for left in range(buffer["size"] // 4, 0, -PIECE):
                    values = self.random.random(min(left, PIECE), np.float32)
                    file.write(((values - 0.5) * (deviation * math.sqrt(12))).data)
            # XNNPACK reads a little past the last weights.
            file.write(bytes(64 if self.streamed else 0))


class Graph:
    """One subgraph of `model`. Tensors are known by their indices."""

    def __init__(self, model: Model) -> None:
        self.model, self.index = model, len(model.subgraphs)
        self.tensors: list[Table] = []
        self.operators: list[Table] = []
        self.inputs: list[int] = []
        self.outputs: list[int] = []
        lists = ("tensors", "operators", "inputs", "outputs")
        model.subgraphs.append({name: getattr(self, name) for name in lists})

    def tensor(self, name: str, shape: list[int], **fields: Any) -> int:
        self.tensors.append({"name": f"{name}_{len(self.tensors)}", "shape": shape, **fields})
        return len(self.tensors) - 1

    def input(self, name: str, shape: list[int], **fields: Any) -> int:
        self.inputs.append(self.tensor(name, shape, **fields))
        return self.inputs[-1]

    def constant(self, name: str, shape: list[int], deviation: float) -> int:
        return self.tensor(
            name, shape, buffer=self.model.random_buffer(math.prod(shape), deviation)
        )

    def op(
        self, scope: str, kind: str, *inputs: int, shape: list[int] | None = None, **options: Any
    ) -> int:
        """Its result has the shape of its first input, unless another is given."""
        if kind not in self.model.kinds:
            self.model.kinds.append(kind)
        result = self.tensor(f"{scope}/{kind.lower()}", shape or self.tensors[inputs[0]]["shape"])
        entry = {
            "opcode_index": self.model.kinds.index(kind),
            "inputs": inputs,
            "outputs": [result],
        }
        if kind in OPTIONS:
            entry |= {"builtin_options_type": OPTIONS[kind], "builtin_options": options}
        self.operators.append(entry)
        return result

    def add_signature(self, key: str) -> None:
        def bindings(ports: list[int]) -> list[Table]:
            return [{"name": self.tensors[port]["name"], "tensor_index": port} for port in ports]

        ports = {"inputs": bindings(self.inputs), "outputs": bindings(self.outputs)}
        self.model.signatures.append({"signature_key": key, "subgraph_index": self.index, **ports})
