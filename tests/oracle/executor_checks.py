"""Runs a model here and in TensorFlow, and compares the tensors."""

import struct
from collections import Counter

import numpy as np
from harness import (
    OPTIMIZED,
    REFERENCE,
    OracleTest,
    interpreter,
    parse_model,
    schema,
    sqnr_db,
    try_cli,
)

LEAST_SQNR_DB = 80
VERSION_SLOT = 8  # Of `OperatorCode.version` in its vtable.


def tensor_keys(graph) -> list[str]:
    """Each tensor's key in a .npz."""
    names = [(tensor.name or b"").decode() for tensor in graph.tensors]
    uses = Counter(names)
    return [name if name and uses[name] == 1 else f"{name}#{i}" for i, name in enumerate(names)]


def at_lowest_versions(content: bytes) -> bytes:
    """The reference resolver has the kernels of several op versions that it does not register."""
    patched = bytearray(content)
    model = schema.Model.GetRootAs(content)
    for code in map(model.OperatorCodes, range(model.OperatorCodesLength())):
        lowest = 2 if code.BuiltinCode() == schema.BuiltinOperator.BROADCAST_TO else 1
        if code.Version() > lowest:
            struct.pack_into("<i", patched, code._tab.Pos + code._tab.Offset(VERSION_SLOT), lowest)
    return bytes(patched)


def tensorflow_tensors(content: bytes, samples: dict[str, np.ndarray], resolver=REFERENCE):
    """Every op's results, by key; the first axis is the sample."""
    try:
        runner = interpreter(at_lowest_versions(content), resolver, keep_all=True)
    except (ValueError, RuntimeError):
        # Some ops have no reference kernel.
        runner = interpreter(content, OPTIMIZED, keep_all=True)
    graph = parse_model(content).subgraphs[0]
    keys = tensor_keys(graph)
    made = [
        int(index) for op in graph.operators or [] if op.outputs is not None for index in op.outputs
    ]
    tensors = {i: [] for i in made if graph.tensors[i].type != schema.TensorType.RESOURCE}
    for sample in zip(*samples.values(), strict=True):
        by_key = dict(zip(samples, sample, strict=True))
        for port in runner.get_input_details():
            runner.set_tensor(port["index"], by_key[keys[port["index"]]])
        runner.invoke()
        for index, values in tensors.items():
            values.append(runner.get_tensor(index))
    return {keys[index]: np.stack(values) for index, values in tensors.items()}


class ExecutorTest(OracleTest):
    def run_ours(self, content: bytes, samples: dict[str, np.ndarray], *options):
        """The finished `run --all-tensors`, and the tensors that it wrote."""
        model, data, out = (self.folder / name for name in ("m.tflite", "in.npz", "out.npz"))
        model.write_bytes(content)
        np.savez(data, **samples)
        done = try_cli("run", model, "--data", data, "-o", out, "--all-tensors", *options)
        return done, dict(np.load(out)) if done.returncode == 0 else None

    def assert_agree(self, content, samples, resolver=REFERENCE, describe=str):
        done, ours = self.run_ours(content, samples)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assert_alike(ours, tensorflow_tensors(content, samples, resolver), describe)

    def assert_alike(self, ours: dict, wanted: dict, describe=str, least_db=LEAST_SQNR_DB):
        """Floats to `least_db`, and all else exactly."""
        for key, want in wanted.items():
            got, what = ours[key], describe(key)
            self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape), what)
            if want.dtype.kind != "f":
                np.testing.assert_array_equal(got, want, what)
                continue
            # The reference kernels clamp infinity to the largest float; XNNPACK and we keep it.
            want, got = np.nan_to_num(want), np.nan_to_num(got)
            is_huge = np.abs(want) == np.finfo(want.dtype).max
            np.testing.assert_array_equal(got[is_huge], want[is_huge], what)
            self.assertGreaterEqual(sqnr_db(want[~is_huge], got[~is_huge]), least_db, what)
