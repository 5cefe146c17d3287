#!/usr/bin/env python3
"""TensorFlow Lite as oracle and as timed peer. Each command prints one JSON line.

  run       MODEL --data D -o OUT.npz [--all-tensors] [--reference]
  quantize  FLOAT --data D -o OUT.tflite [--mode int8|int16x8]
  quantize  SAVED_MODEL -o OUT.tflite --mode dynamic|fp16
  convert   SAVED_MODEL -o OUT.tflite
  debug     FLOAT --data D            QuantizationDebugger, end to end
  infer     MODEL --data D            plain XNNPACK inference: the floor for any analysis
  score     FLOAT OTHER --data D      output SQNR; top-1 figures where D has labels "y"

D is an .npz whose arrays, "y" aside, are the inputs in order; first axis = sample.
"seconds" leaves out Python's and TensorFlow's start-up and the reading of D.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import numpy as np
import tensorflow as tf
from tensorflow.lite.python.convert import mlir_quantize
from tensorflow.lite.python.optimize.calibrator import Calibrator

Resolver = tf.lite.experimental.OpResolverType


class Data:
    def __init__(self, path: str, model: bytes, limit: int | None):
        arrays = dict(np.load(path))
        labels = arrays.pop("y", None)
        self.labels = None if labels is None else labels[:limit]
        ports = interpreter(model, reference=True).get_input_details()
        columns = [a[:limit] for a in arrays.values()]
        self.samples = [
            [np.reshape(v, p["shape"]) for v, p in zip(row, ports, strict=False)]
            for row in zip(*columns, strict=False)
        ]

    def __call__(self) -> Iterator[list[np.ndarray]]:
        return iter(self.samples)


def interpreter(model: bytes, reference: bool = False, keep: bool = False) -> tf.lite.Interpreter:
    def load(resolver: tf.lite.experimental.OpResolverType) -> tf.lite.Interpreter:
        result = tf.lite.Interpreter(
            model_content=model,
            num_threads=os.cpu_count(),
            experimental_op_resolver_type=resolver,
            experimental_preserve_all_tensors=keep,
        )
        result.allocate_tensors()
        return result

    if not reference:
        return load(Resolver.AUTO)
    try:
        return load(Resolver.BUILTIN_REF)
    except (ValueError, RuntimeError):
        print("no reference kernel for some op: using the optimized built-ins", file=sys.stderr)
        return load(Resolver.BUILTIN_WITHOUT_DEFAULT_DELEGATES)


def invoke(runner: tf.lite.Interpreter, sample: list[np.ndarray]) -> None:
    for port, value in zip(runner.get_input_details(), sample, strict=False):
        scale, zero = port["quantization"]
        if scale and value.dtype.kind == "f":
            bounds = np.iinfo(port["dtype"])
            value = np.clip(np.round(value / scale) + zero, bounds.min, bounds.max)
        runner.set_tensor(port["index"], value.astype(port["dtype"]))
    runner.invoke()


def real_outputs(model: bytes, data: Data) -> np.ndarray:
    """One row per sample: every output, dequantized and joined."""
    runner = interpreter(model, reference=True)
    rows = []
    for sample in data():
        invoke(runner, sample)
        parts = []
        for port in runner.get_output_details():
            scale, zero = port["quantization"]
            value = runner.get_tensor(port["index"]).astype(np.float64).ravel()
            parts.append((value - zero) * scale if scale else value)
        rows.append(np.concatenate(parts))
    return np.array(rows)


def quantized(model: bytes, data: Data, mode: str = "int8", verify: bool = False) -> bytes:
    """The two steps that TFLiteConverter itself takes after float conversion."""
    if mode == "int16x8":
        return Calibrator(model).calibrate_and_quantize(
            data, tf.float32, tf.float32, True, tf.int16, tf.int64
        )
    return mlir_quantize(Calibrator(model).calibrate(data), enable_numeric_verify=verify)


def run(args: argparse.Namespace, model: bytes, data: Data) -> dict:
    runner = interpreter(model, args.reference, args.all_tensors)
    names = [p["name"] for p in runner.get_tensor_details()]
    ports = runner.get_output_details()
    if args.all_tensors:
        made = {int(i) for op in runner._get_ops_details() for i in op["outputs"]}
        ports = [p for p in runner.get_tensor_details() if p["index"] in made]
    ports = [p for p in ports if np.dtype(p["dtype"]).kind in "biufc"]
    for port in ports:
        if not port["name"] or names.count(port["name"]) > 1:
            port["name"] += f"#{port['index']}"
    values: dict[str, list[np.ndarray]] = {p["name"]: [] for p in ports}
    for sample in data():
        invoke(runner, sample)
        for port in ports:
            values[port["name"]].append(runner.get_tensor(port["index"]))
    arrays: dict[str, Any] = {name: np.stack(v) for name, v in values.items()}
    np.savez(args.o, **arrays)
    return {"tensors": len(values)}


def quantize(args: argparse.Namespace, model: bytes, data: Data) -> dict:
    return {"bytes": Path(args.o).write_bytes(quantized(model, data, args.mode))}


def debug(args: argparse.Namespace, model: bytes, data: Data) -> dict:
    debugger = tf.lite.experimental.QuantizationDebugger(
        quant_debug_model_content=quantized(model, data, verify=True), debug_dataset=data
    )
    debugger.run()
    return {"layers": len(debugger.layer_statistics)}


def infer(args: argparse.Namespace, model: bytes, data: Data) -> dict:
    runner = interpreter(model)
    for sample in data():
        invoke(runner, sample)
    return {}


def score(args: argparse.Namespace, model: bytes, data: Data) -> dict:
    want, got = real_outputs(model, data), real_outputs(Path(args.other).read_bytes(), data)
    noise = max(np.sum((want - got) ** 2), 1e-300)
    report = {"sqnr_db": round(10 * np.log10(np.sum(want**2) / noise), 2)}
    if data.labels is not None:
        report["agreement"] = float(np.mean(want.argmax(1) == got.argmax(1)))
        report["float_accuracy"] = float(np.mean(want.argmax(1) == data.labels))
        report["accuracy"] = float(np.mean(got.argmax(1) == data.labels))
    return report


def convert(args: argparse.Namespace) -> dict:
    converter = tf.lite.TFLiteConverter.from_saved_model(args.model)
    if args.command == "quantize":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if args.mode == "fp16":
        converter.target_spec.supported_types = [tf.float16]
    return {"bytes": Path(args.o).write_bytes(converter.convert())}


def timed(work: Callable[[], dict]) -> dict:
    start = time.perf_counter()
    return {
        **work(),
        "seconds": round(time.perf_counter() - start, 4),
    }


def main() -> None:
    commands = {f.__name__: f for f in (run, quantize, debug, infer, score)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command", choices=[*commands, "convert"])
    parser.add_argument("model")
    parser.add_argument("other", nargs="?")
    parser.add_argument("--data")
    parser.add_argument("--samples", type=int, help="use only the first N")
    parser.add_argument("--mode", choices=["int8", "int16x8", "dynamic", "fp16"], default="int8")
    parser.add_argument("--all-tensors", action="store_true")
    parser.add_argument("--reference", action="store_true", help="reference kernels")
    parser.add_argument("-o")
    args = parser.parse_args()
    if args.command == "convert" or args.mode in ("dynamic", "fp16"):
        print(json.dumps(timed(lambda: convert(args))))
        return
    if not args.data:
        parser.error(f"{args.command} needs --data")
    model = Path(args.model).read_bytes()
    data = Data(args.data, model, args.samples)
    report = timed(lambda: commands[args.command](args, model, data))
    print(json.dumps({**report, "samples": len(data.samples)}))


if __name__ == "__main__":
    main()
