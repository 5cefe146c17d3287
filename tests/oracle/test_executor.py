"""Whole models agree with TensorFlow Lite on every tensor, or are refused for a stated reason."""

import copy
import os
from pathlib import Path
from unittest import mock

import executor_checks
import numpy as np
from harness import (
    LARGE_FOLDER,
    MODELS,
    OPTIMIZED,
    REFERENCE,
    TASKS,
    cli,
    interpreter,
    op_name,
    pack_model,
    parse_model,
    schema,
    sqnr_db,
)

# isort: split
from benchmark import generated_models

# These two have the ops that the tasks lack. The reference kernels take long over the others.
LARGE = os.environ.get("QUANTLENS_EXPORTED_MODELS", "mobilenet_v3 encoder_6").split()
MODES = ("int8", "int16x8", "dynamic", "weight-only", "fp16")
LEAST_HYBRID_SQNR_DB = 30
PRODUCTS = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV", "BATCH_MATMUL")
# TensorFlow cannot run these, but we can.
OURS_ALONE = ("litert_blockwise_quantized", "litert_static_w8_a16_quantized_attn_vec_einsum")
# Of these, only what does not depend on a custom op runs.
PARTLY_CUSTOM = (
    "gen_no_builtin_erf_asinh",
    "mediapipe_hair_segmentation",
    "mediapipe_selfie_segmentation",
)
# Each model that does not run, under what its message must say.
REFUSED = {
    "it is a custom op": """
        coral_keras_lstm_mnist_ptq_edgetpu litert_custom_sinh litert_multi_add_flex
        litert_sparse_tensor tflm_audio_preprocessor_int8
    """,
    "has type string, which samples cannot supply": """
        litert_gather_string litert_while_op_with_forwarding_input
        support_test_model_nl_classifier_with_associated_label
        support_whitespace_tokenizer_flex_delegate
    """,
}
REASONS = {model: reason for reason, models in REFUSED.items() for model in models.split()}
TYPE_NAMES = {code: name for name, code in vars(schema.TensorType).items() if name.isupper()}


def random_samples(graph, count: int = 2) -> dict[str, np.ndarray]:
    """Floats from 0.1 to 1, which suit roots and logarithms. Quantized inputs take any value, and
    all else is 0 or 1. A lone number is 1, since it may be a length.
    """
    keys = executor_checks.tensor_keys(graph)
    random = np.random.default_rng(1)
    samples = {}
    for index in graph.inputs:
        tensor = graph.tensors[index]
        shape = [count, *([] if tensor.shape is None else tensor.shape)]
        type_name = TYPE_NAMES[tensor.type].lower()
        values = random.uniform(0.1, 1, shape)
        if tensor.quantization and np.any(tensor.quantization.scale) and "int" in type_name:
            limits = np.iinfo(type_name)
            values = random.integers(limits.min, limits.max, shape, endpoint=True)
        elif values.size == count:
            values[:] = 1
        elif not type_name.startswith("float"):
            values = values.round()
        samples[keys[index]] = values.astype(type_name.replace("string", "int8"))
    return samples


def samples_for(name: str, graph) -> dict[str, np.ndarray]:
    """Random ones, within what the model allows."""
    samples = random_samples(graph)
    if name == "litert_single_rsqrt_default_a16w8_recipe_quantized":
        return {key: values & 0x7FFF for key, values in samples.items()}
    if name == "tflm_seanet_transpose_conv0":
        size = executor_checks.tensor_keys(graph)[graph.operators[0].inputs[0]]
        samples[size][:] = graph.tensors[graph.outputs[0]].shape
    return samples


def with_sound_bias_axes(model) -> bytes:
    for tensor in model.subgraphs[0].tensors:
        if tensor.quantization and len(tensor.shape) == 1:
            tensor.quantization.quantizedDimension = 0
    return pack_model(model)


def is_hybrid(model) -> bool:
    return any(
        op_name(model, op) in PRODUCTS
        and graph.tensors[op.outputs[0]].type == schema.TensorType.FLOAT32
        and graph.tensors[op.inputs[1]].type != schema.TensorType.FLOAT32
        for graph in model.subgraphs
        for op in graph.operators or []
    )


def cut_after_float_gelu(model) -> list[str]:
    """Its last bit is not TensorFlow's, which may move a QUANTIZE after it by a step.

    Each such QUANTIZE gets an input of the model, "KEY given". Returns the keys.
    """
    graph = model.subgraphs[0]
    ops, keys, cut = graph.operators or [], executor_checks.tensor_keys(graph), []
    results = {op.outputs[0] for op in ops if op_name(model, op) == "GELU"}
    for op in ops:
        if op_name(model, op) == "QUANTIZE" and op.inputs[0] in results:
            cut.append(keys[op.inputs[0]])
            graph.tensors.append(copy.copy(graph.tensors[op.inputs[0]]))
            graph.tensors[-1].name = f"{cut[-1]} given"
            op.inputs = [len(graph.tensors) - 1]
            graph.inputs = [*graph.inputs, *op.inputs]
    return cut


def first_samples(path: Path, content: bytes, count: int) -> dict[str, np.ndarray]:
    """Of a model with one float input."""
    graph = parse_model(content).subgraphs[0]
    with np.load(path) as arrays:
        x = arrays[arrays.files[0]][:count].reshape(count, *graph.tensors[graph.inputs[0]].shape)
    return {executor_checks.tensor_keys(graph)[graph.inputs[0]]: x}


class ModelTest(executor_checks.ExecutorTest):
    def check(self, content: bytes, samples: dict[str, np.ndarray], theirs: bytes | None = None):
        """`theirs` is what TensorFlow runs, if that is another file."""
        wanted = executor_checks.tensorflow_tensors(theirs or content, samples)
        model = parse_model(content)
        least_db = executor_checks.LEAST_SQNR_DB
        if is_hybrid(model):
            # Deep ones amplify the last bit of a float, in TensorFlow's own kernels too.
            other = executor_checks.tensorflow_tensors(content, samples, OPTIMIZED)
            between_theirs = min(sqnr_db(want, other[key]) for key, want in wanted.items())
            least_db = min(LEAST_HYBRID_SQNR_DB, between_theirs - 5)
        if keys := cut_after_float_gelu(model):
            content = pack_model(model)
            samples = samples | {f"{key} given": wanted[key] for key in keys}
        for isa in ("ALL", "AVX2"):
            with mock.patch.dict(os.environ, ONEDNN_MAX_CPU_ISA=isa):
                done, ours = self.run_ours(content, samples)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assert_alike(ours, wanted, f"{isa}: {{}}".format, least_db)

    def check_export(self, model: Path, data: Path, mode: str, count: int):
        samples = first_samples(data, model.read_bytes(), count)
        few, export = self.folder / "few.npz", self.folder / "export.tflite"
        np.savez(few, **samples)
        cli("quantize", model, "--data", few, "--mode", mode, "-o", export)
        self.check(export.read_bytes(), first_samples(data, export.read_bytes(), count))

    def test_tasks_and_their_exports(self):
        for task in TASKS:
            model, data = task / "model.tflite", task / "calib.npz"
            with self.subTest(task.name):
                self.check(model.read_bytes(), first_samples(data, model.read_bytes(), 3))
            for mode in MODES:
                with self.subTest(task.name, mode=mode):
                    self.check_export(model, data, mode, 2)

    def test_exports_of_large_models(self):
        generated_models(LARGE_FOLDER, LARGE)
        for name in LARGE:
            model, data = LARGE_FOLDER / f"{name}.tflite", LARGE_FOLDER / f"{name}.calib.npz"
            for mode in ("int8", "int16x8"):
                with self.subTest(name, mode=mode):
                    self.check_export(model, data, mode, 1)

    def check_corpus_model(self, name: str, content: bytes):
        model = parse_model(content)
        samples = samples_for(name, model.subgraphs[0])
        if name == "tflm_person_detect":
            self.check(content, samples, with_sound_bias_axes(model))
        elif name in REASONS or name in PARTLY_CUSTOM or name in OURS_ALONE:
            done, _ = self.run_ours(content, samples)
            self.assertEqual(done.returncode, 2 if name in REASONS else 0, done.stderr)
            self.assertIn(REASONS.get(name, ""), done.stderr)
            self.assertEqual("is left out" in done.stderr, name in PARTLY_CUSTOM)
        else:
            self.check(content, samples)

    def test_corpus(self):
        for path in MODELS:
            with self.subTest(path.stem):
                self.check_corpus_model(path.stem, path.read_bytes())

    def check_signature(self, content: bytes, graph, signature):
        key, keys = signature.signatureKey.decode(), executor_checks.tensor_keys(graph)
        samples = random_samples(graph, 1)
        done, ours = self.run_ours(content, samples, "--signature", key)
        self.assertEqual(done.returncode, 0, done.stderr)
        runner = interpreter(executor_checks.at_lowest_versions(content), REFERENCE)
        inputs = {p.name.decode(): samples[keys[p.tensorIndex]][0] for p in signature.inputs}
        outputs = runner.get_signature_runner(key)(**inputs)
        wanted = {keys[p.tensorIndex]: outputs[p.name.decode()][None] for p in signature.outputs}
        # An output that is a constant is no op's result.
        made = {keys[index] for op in graph.operators for index in op.outputs}
        self.assert_alike(ours, {key: wanted[key] for key in made & wanted.keys()})

    def test_each_signature(self):
        checked = 0
        for path in MODELS:
            content = path.read_bytes()
            if schema.Model.GetRootAs(content).SignatureDefsLength() < 2:
                continue
            model = parse_model(content)
            for signature in model.signatureDefs:
                with self.subTest(path.stem, signature=signature.signatureKey):
                    self.check_signature(
                        content, model.subgraphs[signature.subgraphIndex], signature
                    )
                    checked += 1
        self.assertGreater(checked, 1)
