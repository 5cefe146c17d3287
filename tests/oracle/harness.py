"""What the oracle tests share: our programs, the corpus, and TensorFlow's interpreter."""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tools"))

import numpy as np
import tensorflow as tf
from kernel_cases.model import pack_model  # noqa: F401
from tensorflow.lite.python import schema_py_generated as schema

BIN = Path(os.environ.get("QUANTLENS_BIN", ROOT / "build/bin"))
CORPUS = Path(os.environ["QUANTLENS_CORPUS"])
LARGE_FOLDER = Path(os.environ.get("QUANTLENS_LARGE_MODELS", ROOT / "build/large-models"))
TASKS = sorted(path for path in (CORPUS / "tasks").iterdir() if path.is_dir())
MODELS = sorted((CORPUS / "tflite").glob("*.tflite"))
OP_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
CASTS = ("QUANTIZE", "DEQUANTIZE")

Resolver = tf.lite.experimental.OpResolverType
XNNPACK = Resolver.AUTO
OPTIMIZED = Resolver.BUILTIN_WITHOUT_DEFAULT_DELEGATES
REFERENCE = Resolver.BUILTIN_REF


class OracleTest(unittest.TestCase):
    """Each test gets an empty `self.folder`."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


def try_cli(*arguments):
    command = [BIN / "quantlens-cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def cli(*arguments):
    """The command's JSON result. Fails the test unless it succeeds."""
    done = try_cli(*arguments, "--json")
    if done.returncode != 0:
        raise AssertionError(f"exit {done.returncode} from {arguments}: {done.stderr}")
    return json.loads(done.stdout)


def sqnr_db(want, got):
    want, got = np.asarray(want, np.float64), np.asarray(got, np.float64)
    noise = np.sum((want - got) ** 2)
    return np.inf if noise == 0 else 10 * np.log10(max(np.sum(want**2), 1e-300) / noise)


def interpreter(content, resolver=XNNPACK, keep_all=False):
    runner = tf.lite.Interpreter(
        model_content=content,
        experimental_op_resolver_type=resolver,
        experimental_preserve_all_tensors=keep_all,
    )
    runner.allocate_tensors()
    return runner


def in_child(function, *arguments):
    """Calls it in a process of its own, as some models abort TensorFlow. None if it fails."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work():
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        sender.send(function(*arguments))

    child = context.Process(target=work)
    child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None
    finally:
        child.join()


def parse_model(content):
    return schema.ModelT.InitFromPackedBuf(content, 0)


def op_name(model, op):
    code = model.operatorCodes[op.opcodeIndex]
    return OP_NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)]


def float_ops(content):
    model = parse_model(content)
    graph = model.subgraphs[0]
    return sorted(
        op_name(model, op)
        for op in graph.operators
        if op_name(model, op) not in CASTS
        and any(graph.tensors[i].type == schema.TensorType.FLOAT32 for i in op.outputs)
    )
