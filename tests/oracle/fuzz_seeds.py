"""Writes small files of our own to start each fuzz target with: fuzz_seeds.py CLI FOLDER"""

import io
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import numpy as np
import tensorflow as tf
from kernel_cases import MAKERS, Dice, build_model, quantized_cells  # noqa: F401
from kernel_cases.model import Case
from kernel_cases.quantized_layers import LAYER_MAKERS
from kernel_cases.quantized_ops import QUANTIZED_MAKERS
from tensorflow_cases import CASES

ROOT = Path(__file__).resolve().parents[2]
# The smallest of so many cases stands for a kernel.
TRIES = 4


def files(pattern: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted(ROOT.glob(pattern))]


def with_constant_indices(case: Case) -> Case:
    """Random inputs would not make valid sizes, axes or positions."""
    for operand in case.operands:
        if operand and operand.is_input and operand.value.dtype in (np.int32, np.int64):
            operand.is_constant = True
    return case


def converted(cli: str, command: list[str], content: bytes) -> Iterator[bytes]:
    """Nothing if the command refuses it."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "source.mlir"), Path(folder, "result.tflite")
        source.write_bytes(content)
        subprocess.run([cli, *command, source, "-o", result], capture_output=True)
        if result.exists():
            yield result.read_bytes()


def kernel_models() -> Iterator[bytes]:
    for key, make in {**MAKERS, **QUANTIZED_MAKERS, **LAYER_MAKERS}.items():
        op, dice = key if isinstance(key, str) else key[0], Dice(str(key))
        models = [build_model(op, [with_constant_indices(make(dice))]) for _ in range(TRIES)]
        yield min(models, key=lambda m: len(m[0]) + sum(x.size for x in m[1].values()))[0]


def graphs() -> Iterator[bytes]:
    for case in CASES.values():
        with tf.Graph().as_default() as graph:
            case.build(*[tf.compat.v1.placeholder(tf.float32, shape) for shape in case.shapes])
        yield graph.as_graph_def().SerializeToString()


def texts() -> Iterator[bytes]:
    patterns = ("tests/lit/*.mlir", "tests/cases/*/*.in.mlir", "tests/fuzz/seeds/*.mlir")
    for text in (text for pattern in patterns for text in files(pattern)):
        for part in text.split(b"// -----"):
            lines = part.splitlines(keepends=True)
            yield b"".join(line for line in lines if not line.lstrip().startswith(b"//"))


def arrays() -> Iterator[bytes]:
    def saved(save, *unnamed, **named) -> bytes:
        stream = io.BytesIO()
        save(stream, *unnamed, **named)
        return stream.getvalue()

    images = np.arange(128).reshape(2, 8, 8, 1)
    for dtype in ("<f4", ">f8", "u1", "<f2", "?"):
        yield saved(np.save, images.astype(dtype))
    yield saved(np.save, np.asfortranarray(images, np.int16))
    for save in (np.savez, np.savez_compressed):
        yield saved(save, image=images.astype(np.uint8), labels=[0, 1])
        yield saved(save, x=np.ones((2, 1, 3), np.int8), ids=[[1], [2]], labels=np.eye(2))


def recipes() -> Iterator[bytes]:
    rules = [
        {"pattern": "*", "precision": "int16"},
        {"name": "#0", "range": [-1.5, 2]},
        {"op": "FULLY_CONNECTED", "per_axis": False, "precision": "float"},
    ]
    repairs = [{"pass": "tfl-concatenate-in-float", "tensors": ["#3"], "before_quantizing": False}]
    for choices in (
        {"mode": "int8", "io": "uint8", "rules": rules},
        {"mode": "weight-only", "weight_bits": 4, "per_tensor": True, "signature": ""},
        {"mode": "int16x8", "ranges": "percentile", "percentile": 99.5, "repairs": repairs},
    ):
        yield json.dumps({"version": 1} | choices, indent=1).encode()


def devices() -> Iterator[bytes]:
    product = {"inputs": ["qi8", "qi8n", "qi32"], "outputs": ["qi8"], "constraint": "CustomScale"}
    fixed = {"scale": 0.00390625, "zero_point": -128}
    kernels = [
        {"name": "tfl.add", "constraint": "OutputInputSameScale"},
        {"name": "tfl.conv_2d", "weight_axis": 0, **product},
        {"name": "tfl.fully_connected", **product},
        {"name": "tfl.softmax", "constraint": "OutputInputFreeScale", "fixed_output": fixed},
        {"name": "tfl.reshape", "inputs": ["any", "any"], "constraint": "OutputInputSameScale"},
    ]
    for base in ("cpu", "tflite"):
        yield json.dumps({"version": 1, "extends": base, "kernels": kernels}, indent=1).encode()


def main(cli: str, folder: Path) -> None:
    models = [model for text in texts() for model in converted(cli, ["convert"], text)]
    for sample in files("resources/samples/*.tflite"):
        models += [sample, *converted(cli, ["quantize", "--random", "2"], sample)]
    models += kernel_models()
    seeds = {
        "tflite": models,
        "execution": models,
        "model": models,
        "mlir": texts(),
        "graphdef": graphs(),
        "checkpoint": files("tests/tensorflow/saved_model/variables/*.index"),
        "samples": arrays(),
        "recipe": recipes(),
        "session": files("tests/session/*/*.qlens"),
        "device": devices(),
    }
    for target, contents in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for index, content in enumerate([*contents, *files(f"tests/fuzz/findings/{target}/*")]):
            (folder / target / f"seed-{index}").write_bytes(content)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
