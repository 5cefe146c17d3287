"""Our TF-dialect passes against TensorFlow's own, and the MLIR that TensorFlow prints."""

import contextlib
import io
import random
import subprocess
import sys

import numpy as np
from harness import BIN, CORPUS, MODELS, ROOT, OracleTest, cli, in_child, interpreter, tf, try_cli

sys.path.insert(0, str(ROOT / "tests/cases"))
from structure import structure_of

IMAGE, MATRIX, VECTOR = "tensor<2x2x2x2xf32>", "tensor<2x2xf32>", "tensor<2xf32>"
VOLUME, SCALAR, INDEX = "tensor<2x2x2x2x2xf32>", "tensor<f32>", "tensor<i32>"
INDICES = "tensor<2xi32>"
GRAPHS_PER_PIPELINE = 60


class RandomGraph:
    """Avoids what TensorFlow folds or gets wrong, which docs/tensorflow-passes.md lists."""

    def __init__(self, seed, is_for_flex):
        self.dice = random.Random(seed)
        self.is_for_flex = is_for_flex
        self.lines = []
        types = [IMAGE, MATRIX, VOLUME, INDICES]
        self.arguments = {f"%arg{index}": type_ for index, type_ in enumerate(types)}
        self.types = dict(self.arguments)
        self.live = {type_: [name] for name, type_ in self.arguments.items()}
        blocks = [self.spot] * 4 + [self.unary, self.binary, self.rearrange, self.gather]
        for _ in range(self.dice.randint(3, 10)):
            result = self.dice.choice(blocks + [self.clamp, self.offset] * is_for_flex)()
            self.live[self.types[result]].append(result)

    def op(self, name, operands, type_, attributes=""):
        result = f"%{len(self.lines)}"
        signature = f"({', '.join(self.types[operand] for operand in operands)}) -> {type_}"
        call = f'"tf.{name}"({", ".join(operands)})'
        self.lines.append(f"{result} = {call} {{{attributes}}} : {signature}")
        self.types[result] = type_
        return result

    def constant(self, type_, value=None):
        value = self.dice.randint(9, 99) / 4 if value is None else value
        return self.op("Const", [], type_, f"value = dense<{value}> : {type_}")

    def pick(self, *types):
        return self.dice.choice(self.live[self.dice.choice(types)])

    def flag(self):
        return self.dice.choice(["true", "false"])

    def core(self):
        name = self.dice.choice(
            ["Conv2D", "DepthwiseConv2dNative", "Conv3D", "MatMul", "BatchMatMulV2", "Einsum"]
        )
        type_ = {"Conv3D": VOLUME, "MatMul": MATRIX, "Einsum": MATRIX}.get(name, IMAGE)
        ones = [1] * type_.count("2x")
        window = f'strides = {ones}, dilations = {ones}, padding = "SAME"'
        planar = f'{window}, explicit_paddings = [], data_format = "NHWC"'
        equation = self.dice.choice(
            ["ab,bc->ac", "ab,bc->ca", "ab,cb->ac", "ab,ab->ab", "ba,bc->ac"]
        )
        attributes = {
            "Conv2D": f"{planar}, use_cudnn_on_gpu = {self.flag()}",
            "DepthwiseConv2dNative": planar,
            "Conv3D": f'{window}, data_format = "NDHWC"',
            "MatMul": f"transpose_a = {self.flag()}, transpose_b = {self.flag()}",
            "BatchMatMulV2": f"adj_x = {self.flag()}, adj_y = {self.flag()}",
            "Einsum": f'equation = "{equation}"',
        }[name]
        data, weights = self.pick(type_), self.pick(type_)
        if data == weights or self.dice.random() < 0.6:
            weights = self.constant(type_)
        return self.op(name, [data, weights], type_, attributes)

    def spot(self):
        value = self.core()
        type_ = self.types[value]
        if self.dice.random() < 0.6:
            layout = self.dice.choice(["NHWC"] * 4 + ["NCHW"] * (type_ != MATRIX))
            operands = [value, self.constant(VECTOR)]
            value = self.op("BiasAdd", operands, type_, f'data_format = "{layout}"')
        activation = self.dice.choice(["Relu", "Relu6", None])
        return self.op(activation, [value], type_) if activation else value

    def unary(self):
        name, attributes = self.dice.choice(
            [
                *[(name, "") for name in ["Sin", "Tanh", "Softmax", "Erf"]],
                ("LeakyRelu", "alpha = 0.25 : f32"),
                ("Cos", 'device = "/CPU:0"'),
                ("CheckNumerics", f'message = "{"long " * 60}"'),
            ]
        )
        value = self.pick(IMAGE, MATRIX)
        return self.op(name, [value], self.types[value], attributes)

    def binary(self):
        value = self.unary()
        operands = [value, self.constant(VECTOR)]
        if self.is_for_flex:
            self.dice.shuffle(operands)
        name = self.dice.choice(["Mul", "Pow", "Maximum", "SquaredDifference", "Sub", "AddV2"])
        return self.op(name, operands, self.types[value])

    def rearrange(self):
        parts = [self.pick(MATRIX), self.unary_of(MATRIX)]
        stack = self.op("Pack", parts, "tensor<2x2x2xf32>", "axis = 0")
        return self.op("Mean", [stack, self.constant(INDEX, 1)], MATRIX, "keep_dims = false")

    def unary_of(self, type_):
        return self.op("Exp", [self.pick(type_)], type_)

    def gather(self):
        table = self.dice.choice([self.constant, self.pick])(MATRIX)
        operands = [table, self.pick(INDICES), self.constant(INDEX, 0)]
        return self.op("GatherV2", operands, MATRIX, "batch_dims = 0")

    def clamp(self):
        value = self.unary()
        steps = [("Maximum", -1.0), ("Minimum", self.dice.choice([1.0, 1.0, 2.0]))]
        for name, bound in self.dice.sample(steps, 2):
            operands = self.dice.sample([value, self.constant(SCALAR, bound)], 2)
            value = self.op(name, operands, self.types[value])
        return self.op("Tanh", [value], self.types[value])

    def offset(self):
        value = self.core()
        operands = self.dice.sample([value, self.constant(self.dice.choice([VECTOR, SCALAR]))], 2)
        return self.op(self.dice.choice(["AddV2", "Sub"]), operands, self.types[value])

    def text(self):
        results = [name for names in self.live.values() for name in names[1:]]
        types = ", ".join(self.types[name] for name in results)
        arguments = ", ".join(f"{name}: {type_}" for name, type_ in self.arguments.items())
        ending = f"return {', '.join(results)} : {types}"
        return "\n".join(
            [f"func.func @main({arguments}) -> ({types}) {{", *self.lines, ending, "}"]
        )


class PassTest(OracleTest):
    def compare(self, pipeline, is_for_flex, expected_words):
        texts = [
            # TensorFlow's printing puts each attribute where it belongs.
            tf.mlir.experimental.run_pass_pipeline(RandomGraph(seed, is_for_flex).text(), "")
            for seed in range(GRAPHS_PER_PIPELINE)
        ]
        separator = "// -----\n"
        options = ["--split-input-file", f"--pass-pipeline=builtin.module({pipeline})"]
        done = subprocess.run(
            [BIN / "quantlens-opt", *options],
            input=separator.join(texts),
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        for seed, (text, ours) in enumerate(zip(texts, done.stdout.split(separator), strict=True)):
            # D15: TensorFlow leaves its mark on the ops that the mode keeps anyway.
            theirs = tf.mlir.experimental.run_pass_pipeline(text, pipeline).replace(
                " {no_fallback}", ""
            )
            self.assertSetEqual(structure_of(theirs), structure_of(ours), f"seed {seed}")
        for word in expected_words:
            self.assertIn(word, done.stdout)

    def test_flex_default(self):
        pipeline = "func.func(quant-raise-flex-fallback{mode=DEFAULT})"
        self.compare(pipeline, True, ["FlexAddV2", "tf.AddV2", "FlexMinimum", "tf.Minimum"])

    def test_flex_legacy_integer(self):
        pipeline = "func.func(quant-raise-flex-fallback{mode=LEGACY_INTEGER})"
        self.compare(pipeline, True, ["FlexPack", "tf.Mean"])

    def test_lifting(self):
        for opset in ["TF", "XLA", "UNIFORM_QUANTIZED"]:
            with self.subTest(opset):
                pipeline = f"quant-lift-quantizable-spots-as-functions{{target-opset={opset}}}"
                self.compare(pipeline, False, ["conv3d_with_bias_and_relu6", "einsum", "gather"])


def analyzer_text(model):
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        tf.lite.experimental.Analyzer.analyze(model_path=str(model), experimental_use_mlir=True)
    return printed.getvalue()


def outputs_by_name(content):
    runner = interpreter(content)
    dice = np.random.default_rng(0)
    for port in runner.get_input_details():
        runner.set_tensor(port["index"], (dice.random(port["shape"]) * 2).astype(port["dtype"]))
    runner.invoke()
    return [
        (port["name"], runner.get_tensor(port["index"])) for port in runner.get_output_details()
    ]


class PrintedMlirTest(OracleTest):
    def written(self, text):
        path = self.folder / "printed.mlir"
        path.write_text(text)
        return path

    def test_analyzer_output_opens_and_exports_unless_elided(self):
        opened = compared = 0
        for model in MODELS:
            text = in_child(analyzer_text, model) or ""
            if "func.func" not in text:
                continue
            with self.subTest(model.name):
                path, exported = self.written(text), self.folder / "exported.tflite"
                cli("info", path)
                opened += 1
                done = try_cli("convert", path, "-o", exported)
                if "__elided__" in text:
                    self.assertIn("can be viewed, but not run or exported", done.stderr)
                    continue
                self.assertEqual(done.returncode, 0, done.stderr)
                if want := in_child(outputs_by_name, model.read_bytes()):
                    got = in_child(outputs_by_name, exported.read_bytes())
                    self.assertIsNotNone(got, "TensorFlow cannot run the export")
                    for (name, values), (our_name, ours) in zip(want, got, strict=True):
                        self.assertEqual(name or our_name, our_name)
                        np.testing.assert_array_equal(values, ours)
                    compared += 1
        print(f"printed .tflite models: {opened} open, {compared} export with the same results")
        self.assertGreater(compared, 20)

    def test_graph_defs_open(self):
        for model in sorted((CORPUS / "tf").glob("*.pb")):
            graph = tf.compat.v1.GraphDef.FromString(model.read_bytes())
            for pipeline in ["", "tf-standard-pipeline"]:
                with self.subTest(model.name, pipeline=pipeline):
                    cli(
                        "info",
                        self.written(tf.mlir.experimental.convert_graph_def(graph, pipeline, True)),
                    )

    def test_saved_model_opens_with_its_variables_frozen(self):
        folder = str(CORPUS / "tf/kws_ref_model")
        text = tf.mlir.experimental.convert_saved_model_v1(folder, "", "serve", True, False)
        frozen = self.folder / "frozen.mlir"
        cli("convert", self.written(text), "-o", frozen, "--passes", "quant-inline-calls")
        self.assertIn("tf.Conv2D", frozen.read_text())
        self.assertNotIn("tf.ReadVariableOp", frozen.read_text())

    def test_functions_with_control_flow_open(self):
        state = tf.Variable([1.0, 2.0])

        @tf.function(input_signature=[tf.TensorSpec([2]), tf.TensorSpec([], tf.int32)])
        def iterate(x, count):
            state.assign_add(x)
            for _ in tf.range(count):
                x = x * 2 if x[0] > 0 else x + state
            return x

        for pipeline in ["", "tf-standard-pipeline,tf-functional-control-flow-to-regions,inline"]:
            text = tf.mlir.experimental.convert_function(iterate.get_concrete_function(), pipeline)
            self.assertIn("tf.While", str(cli("info", self.written(text))))
