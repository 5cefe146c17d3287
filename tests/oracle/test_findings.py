"""What a finding says of the runtime is so, and the fixed model runs right."""

import copy
import json
import os
import re

import numpy as np
from harness import (
    CORPUS,
    MODELS,
    OP_NAMES,
    OPTIMIZED,
    ROOT,
    XNNPACK,
    OracleTest,
    cli,
    in_child,
    interpreter,
    op_name,
    pack_model,
    parse_model,
    schema,
    sqnr_db,
    tf,
    try_cli,
)
from kernel_cases import MAKERS, Dice
from kernel_cases.model import Case, build_model
from unsound_models import FAULTS, activation, binary, first_scale, layer, shifted
from verdicts import ABORTS, REFUSES, RIGHT, float_twin, has_scale, real_values, run, verdict

SAMPLES = ROOT / "resources/samples"
DAMAGE_TRIALS = int(os.environ.get("QUANTLENS_DAMAGE_TRIALS", "60"))


def built(model):
    """The file, and the real values of its inputs."""
    op, case = model
    content, stored = build_model(op, [case])
    graph = parse_model(content).subgraphs[0]
    ports = zip(stored.values(), graph.inputs, strict=True)
    return content, [real_values(value, graph.tensors[index]) for value, index in ports]


def any_inputs(content):
    graph = parse_model(content).subgraphs[0]
    random = np.random.default_rng(0)
    return [random.uniform(0, 1, graph.tensors[i].shape) for i in graph.inputs]


def float_operands(case):
    return [o for o in case.operands + case.results if o and o.value.dtype == np.float32]


def has_floats(case):
    return any(o and o.value.dtype == np.float32 for o in case.operands)


def on_integers(case, dtype):
    case = copy.deepcopy(case)
    shift = 128 if dtype == np.uint8 else 0
    for operand in float_operands(case):
        stored = np.clip(np.abs(np.nan_to_num(operand.value)) * 10, 1, 100) + shift
        operand.value, operand.scales, operand.zero_points = (
            np.asarray(stored, dtype),
            [0.1],
            [shift],
        )
    return case


def prepares(content):
    return in_child(lambda: bool(interpreter(content, OPTIMIZED)))


def minimum_runtime(content):
    model = parse_model(content)
    return [
        bytes(model.buffers[entry.buffer].data).rstrip(b"\0").decode()
        for entry in model.metadata
        if entry.name == b"min_runtime_version"
    ]


def converted_head():
    """Each scale joins boxes and scores, and the scales are joined again."""
    random = np.random.default_rng(0)
    images = random.uniform(-1, 1, (20, 1, 8, 8, 3)).astype(np.float32)
    filters = random.normal(0, 0.5, (2, 2, 1, 1, 3, 4)).astype(np.float32)

    class Head(tf.Module):
        @tf.function(input_signature=[tf.TensorSpec((1, 8, 8, 3), name="image")])
        def detect(self, image):
            parts = []
            for stride, (for_scores, for_boxes) in enumerate(filters, 1):
                scores = tf.sigmoid(tf.nn.conv2d(image, for_scores, stride, "SAME"))
                boxes = tf.nn.conv2d(image, for_boxes * 100, stride, "SAME")
                parts.append(tf.reshape(tf.concat([scores, boxes], 3), (1, -1, 8)))
            return {
                "all": tf.concat(parts, 1),
                "last": tf.concat([tf.tanh(boxes / 100), boxes * 2], 3),
            }

    head = Head()
    function = head.detect.get_concrete_function()
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function], head)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([image] for image in images)
    return converter.convert(), images[0], {k: v.numpy() for k, v in function(images[0]).items()}


class FindingsTest(OracleTest):
    def check(self, content, *options):
        """The errors and warnings. The exit status must say whether there is an error."""
        (self.folder / "in.tflite").write_bytes(content)
        done = try_cli("check", self.folder / "in.tflite", "--json", *options)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        findings = json.loads(done.stdout)["findings"]
        self.assertEqual(done.returncode, any(f["severity"] == "error" for f in findings))
        return [finding for finding in findings if finding["severity"] != "note"]

    def fixed(self, content, *options):
        left = self.check(content, "--fix", "-o", self.folder / "out.tflite", *options)
        self.assertEqual([f["message"] for f in left if f["severity"] == "error"], [])
        return (self.folder / "out.tflite").read_bytes()

    def test_planted_faults(self):
        for fault in FAULTS:
            with self.subTest(str(fault)):
                sound, inputs = built(fault.model)
                op, case = fault.planted()
                broken = build_model(op, [case])[0]
                self.assertEqual(self.check(sound), [])
                found = [f for f in self.check(broken) if f["id"] == fault.check]
                self.assertEqual([f["severity"] for f in found], [fault.severity])

                if not fault.garbles:
                    inputs = built((op, case))[1]
                [wanted] = run(float_twin(sound if fault.garbles else broken), inputs, OPTIMIZED)
                seen = verdict(broken, inputs, wanted, OPTIMIZED)
                if fault.severity == "error":
                    self.assertIn(seen, found[0]["message"].replace(RIGHT, ""))
                else:
                    self.assertNotIn(seen, (REFUSES, ABORTS))
                if fault.is_fixable:
                    repaired = self.fixed(broken)
                    for resolver in (OPTIMIZED, XNNPACK):
                        self.assertEqual(verdict(repaired, inputs, wanted, resolver), RIGHT)

    def test_xnnpack_refuses_what_built_in_kernels_take(self):
        def planted(model, port, change):
            change(model[1].operands[port])
            return built(model)

        cases = {
            "subnormal": planted(layer(), 1, first_scale(1e-40)),
            "zero-channel": planted(layer(), 1, first_scale(0, zeroes=True)),
            "outside-storage": planted(binary(), 0, shifted(200)),
        }
        for reason, (content, inputs) in cases.items():
            with self.subTest(reason):
                self.assertIn(reason, [f["reason"] for f in self.check(content)])
                self.assertFalse(self.is_delegated(content))
                self.assertTrue(self.is_delegated(self.fixed(content)))
                self.assertNotIsInstance(run(self.fixed(content), inputs, XNNPACK), str)

    def test_xnnpack_declines_exactly_the_reported_rescales(self):
        for model in (binary("ADD"), binary("SUB"), binary("MUL"), layer()):
            for scale in np.geomspace(2e-7, 200, 10):
                model[1].results[0].scales = [scale]
                content = built(model)[0]
                with self.subTest(op=model[0], scale=scale):
                    found = [f for f in self.check(content) if f["id"] == "rescale-out-of-range"]
                    self.assertEqual(self.is_delegated(content), not found)

    @staticmethod
    def is_delegated(content):
        def names():
            return [op["op_name"] for op in interpreter(content)._get_ops_details()]

        return "DELEGATE" in (in_child(names) or [])

    def test_every_operator_version(self):
        model = parse_model(build_model("ABS", [Case([activation(np.float32)])])[0])
        graph = model.subgraphs[0]
        [template] = graph.operators
        codes, operators, refused = [], [], set()
        for builtin, name in OP_NAMES.items():
            for version in range(1, 16) if name != "CUSTOM" else ():
                code, op = schema.OperatorCodeT(), schema.OperatorT()
                code.builtinCode, code.deprecatedBuiltinCode = builtin, min(builtin, 127)
                code.version = version
                op.inputs, op.outputs, op.opcodeIndex = (
                    template.inputs,
                    template.outputs,
                    len(codes),
                )
                codes.append(code)
                operators.append(op)
                model.operatorCodes = [code]
                try:
                    tf.lite.Interpreter(model_content=pack_model(model))
                except ValueError as error:
                    if "Didn't find op" in str(error):
                        refused.add(f"{name} {version}")
                        # The higher ones tell nothing new.
                        if version > 1:
                            break
        model.operatorCodes, graph.operators = codes, operators
        found = self.check(pack_model(model), "--target", "tflite:2.19.1")
        self.assertEqual({f["reason"] for f in found if f["id"] == "op-version-too-new"}, refused)

    def test_missing_integer_kernels(self):
        """Each op without weights or state, with each type of activation."""
        for op in sorted(set(MAKERS) & set(OP_NAMES.values())):
            dice = Dice(op)
            floats = (case for _ in range(40) if has_floats(case := MAKERS[op](dice)))
            if re.search(
                "CONV|CONNECTED|LSTM|RNN|SVDF|LOOKUP|QUANT|CAST|RANGE|HOT|SPARSE", op
            ) or not (case := next(floats, None)):
                continue
            cases = [on_integers(case, dtype) for dtype in (np.uint8, np.int8, np.int16)]
            found = self.check(build_model(op, cases)[0])
            flagged = {f["tensor"] for f in found if f["id"] == "type-mismatch"}
            for index, case in enumerate(cases):
                with self.subTest(op=op, dtype=index):
                    if f"result_{index}_0" in flagged:
                        content, inputs = built((op, case))
                        self.assertEqual(run(content, inputs, OPTIMIZED), REFUSES)
                    elif not any(f["tensor"] == f"result_{index}_0" for f in found):
                        self.assertNotIsInstance(run(*built((op, case)), OPTIMIZED), str)

    def test_errors_on_the_corpus_are_refusals(self):
        flagged = []
        for path in MODELS:
            with self.subTest(path.name):
                content = path.read_bytes()
                found = self.check(content, "--target", "tflite:2.19.1")
                # Python's interpreter has the Flex delegate, which a stock runtime lacks.
                errors = [
                    f for f in found if f["severity"] == "error" and not f["op"].startswith("Flex")
                ]
                if errors:
                    flagged.append(path.stem)
                    self.assertIn(run(content, any_inputs(content), OPTIMIZED), (REFUSES, ABORTS))
                if errors and all(error["fixes"] for error in errors):
                    repaired = self.fixed(content)
                    self.assertNotIsInstance(run(repaired, any_inputs(content), XNNPACK), str)
        self.assertIn("tflm_person_detect", flagged)

    def test_person_detect_keeps_its_numbers(self):
        content = (CORPUS / "tflite/tflm_person_detect.tflite").read_bytes()
        self.assertFalse(prepares(content))
        model = parse_model(content)
        for tensor in model.subgraphs[0].tensors:
            if len(tensor.shape) == 1 and tensor.quantization:
                tensor.quantization.quantizedDimension = 0
        inputs = any_inputs(content)
        np.testing.assert_array_equal(
            run(self.fixed(content), inputs, OPTIMIZED), run(pack_model(model), inputs, OPTIMIZED)
        )

    def test_broken_signatures(self):
        sound = (CORPUS / "tflite/aeq_conv_fc_mnist_srq_a8w8.tflite").read_bytes()

        def call(content):
            runner = tf.lite.Interpreter(model_content=content).get_signature_runner()
            inputs = {
                name: np.random.default_rng(0).integers(0, 99, port["shape"]).astype(port["dtype"])
                for name, port in runner.get_input_details().items()
            }
            return [value.tolist() for value in runner(**inputs).values()]

        inner = parse_model(sound).subgraphs[0].operators[1].outputs[0]
        for part in ("subgraph", "inputs", "outputs"):
            with self.subTest(part):
                model = parse_model(sound)
                if part == "subgraph":
                    model.signatureDefs[0].subgraphIndex = 7
                else:
                    getattr(model.signatureDefs[0], part)[0].tensorIndex = inner
                broken = pack_model(model)
                self.assertIn("broken-signature", [f["id"] for f in self.check(broken)])
                self.assertNotEqual(in_child(call, broken), call(sound))
                self.assertEqual(in_child(call, self.fixed(broken)), call(sound))

    def test_faults_inside_a_real_model(self):
        sound = (CORPUS / "tflite/mlperf_pretrainedResnet_quant.tflite").read_bytes()
        inputs = [np.load(CORPUS / "tasks/cifar10_resnet8/eval.npz")["x"][:1]]
        [wanted] = run(sound, inputs, OPTIMIZED)
        plants = {
            "AVERAGE_POOL_2D": ("scale", 0),
            "RESHAPE": ("scale", np.nan),
            "SOFTMAX": ("scale", 1 / 250),
            "ADD": ("quantizedDimension", 9),
        }
        for name, (field, value) in plants.items():
            with self.subTest(name):
                model = parse_model(sound)
                graph = model.subgraphs[0]
                op = next(op for op in graph.operators if op_name(model, op) == name)
                value = [value] if field == "scale" else value
                setattr(graph.tensors[op.outputs[0]].quantization, field, value)
                self.assertIn("error", [f["severity"] for f in self.check(pack_model(model))])
                self.assertEqual(
                    verdict(self.fixed(pack_model(model)), inputs, wanted, OPTIMIZED), RIGHT
                )

    def test_random_damage(self):
        """No refusal goes unreported, and what `--fix` calls sound runs."""
        dice = Dice("damage")
        changes = {
            "scale": lambda old: old * dice.choice([0, -1, np.nan, 1e-7, 0.3, 1.01, 3, 1e4]),
            "zeroPoint": lambda old: old + dice.choice([-300, -9, 1, 300]),
            "quantizedDimension": lambda old: dice.randint(-1, 4),
        }
        names = ["mlperf_pretrainedResnet_quant", "gen_resnet8_int16x8", "coral_split_concat"]
        sources = [(CORPUS / f"tflite/{name}.tflite").read_bytes() for name in names]
        for io in ("float", "uint8"):
            detector, data = SAMPLES / "digits_detector.tflite", SAMPLES / "digits.npz"
            cli("quantize", detector, "--data", data, "--io", io, "-o", self.folder / "own.tflite")
            sources.append((self.folder / "own.tflite").read_bytes())
        for trial in range(DAMAGE_TRIALS):
            model = parse_model(sources[trial % len(sources)])
            done = []
            for tensor in dice.sample(list(filter(has_scale, model.subgraphs[0].tensors)), 2):
                field = dice.choice(list(changes))
                value = changes[field](getattr(tensor.quantization, field))
                setattr(tensor.quantization, field, value)
                done.append(f"{tensor.name[-30:]} {field} {np.ravel(value)[0]}")
            content = pack_model(model)
            inputs = any_inputs(content)
            with self.subTest(trial=trial, done=done):
                if isinstance(run(content, inputs, OPTIMIZED), str):
                    self.assertIn("error", [f["severity"] for f in self.check(content)])
                left = self.check(content, "--fix", "-o", self.folder / "out.tflite")
                errors = [f for f in left if f["severity"] == "error"]
                # Only a lost scale or axis is beyond repair.
                if not any(f["id"] in ("invalid-scale", "invalid-quant-axis") for f in errors):
                    self.assertEqual([f["message"] for f in errors], [])
                    repaired = (self.folder / "out.tflite").read_bytes()
                    self.assertNotIsInstance(run(repaired, inputs, OPTIMIZED), str)

    def test_the_detector_gets_its_scores_back(self):
        source, data = SAMPLES / "digits_detector.tflite", SAMPLES / "digits.npz"
        images = np.load(data)["x"][:40, None]

        def scores(content):
            runner = interpreter(content, OPTIMIZED)
            graph = parse_model(content).subgraphs[0]
            [port], output = runner.get_input_details(), graph.outputs[0]
            scale, zero_point = port["quantization"]
            rows = []
            for image in images:
                stored = np.round(image / scale + zero_point) if scale else image
                runner.set_tensor(port["index"], stored.astype(port["dtype"]))
                runner.invoke()
                rows.append(real_values(runner.get_tensor(output), graph.tensors[output])[0, :10])
            return np.array(rows)

        wanted = scores(source.read_bytes())
        for io in ("float", "int8", "uint8"):
            cli("quantize", source, "--data", data, "--io", io, "-o", self.folder / "int8.tflite")
            damaged = (self.folder / "int8.tflite").read_bytes()
            for choice in ("concat-range-mismatch:1", "concat-range-mismatch:2"):
                with self.subTest(io=io, choice=choice):
                    repaired = self.fixed(damaged, "--choose", choice)
                    gain = sqnr_db(wanted, scores(repaired)) - sqnr_db(wanted, scores(damaged))
                    self.assertGreater(10 ** (gain / 20), 20)
                    self.assertNotIn(choice[:-2], [f["id"] for f in self.check(repaired)])

    def test_a_converted_head_with_two_scales(self):
        damaged, image, floats = in_child(converted_head)

        def score_sqnr(content, output):
            results = tf.lite.Interpreter(model_content=content).get_signature_runner()(image=image)
            wanted = floats[output.removesuffix("_0")]
            return sqnr_db(wanted[..., :4], results[output][..., :4])

        in_float = self.fixed(damaged, "--choose", "concat-range-mismatch")
        split = self.fixed(damaged, "--choose", "concat-range-mismatch:2")
        self.assertGreater(score_sqnr(in_float, "all"), score_sqnr(damaged, "all") + 26)
        self.assertGreater(score_sqnr(split, "last_0"), score_sqnr(damaged, "last") + 26)
        self.assertEqual(score_sqnr(split, "all"), score_sqnr(damaged, "all"))

    def test_uint8_shifts_to_int8_for_micro(self):
        content = (CORPUS / "tflite/coral_mobilenet_v1_0.25_128_quant.tflite").read_bytes()
        shifted_model = self.fixed(content, "--target", "micro", "--choose", "target-unsupported")
        model = parse_model(shifted_model)
        graph = model.subgraphs[0]
        self.assertEqual(
            sum(tensor.type == schema.TensorType.UINT8 for tensor in graph.tensors),
            len(graph.inputs) + len(graph.outputs),
        )
        photos = np.load(CORPUS / "tasks/vww_mobilenet/calib.npz")["x"][:6, None] * 2 - 1
        photos = np.pad(photos, [(0, 0), (0, 0), (16, 16), (16, 16), (0, 0)], "edge")
        before, after = ([run(m, [x], OPTIMIZED) for x in photos] for m in (content, shifted_model))
        self.assertGreater(sqnr_db(before, after), 10)

    def test_pinned_shapes_and_inlined_buffers_change_no_result(self):
        for name, options in {
            "basicpitch_nmp": ("--choose", "dynamic-shape"),
            "mlperf_kws_ref_model": ("--choose", "dynamic-shape"),
            "gen_resnet8_hybrid_buffer_offsets": ("--target", "micro"),
        }.items():
            with self.subTest(name):
                content = (CORPUS / f"tflite/{name}.tflite").read_bytes()
                self.check(content, "--fix", "-o", self.folder / "out.tflite", *options)
                repaired = (self.folder / "out.tflite").read_bytes()
                model = parse_model(repaired)
                self.assertFalse(any(buffer.offset > 1 for buffer in model.buffers))
                if "dynamic-shape" in options:
                    self.assertTrue(
                        all(t.shapeSignature is None for t in model.subgraphs[0].tensors)
                    )
                inputs = any_inputs(content)
                results = (run(m, inputs, OPTIMIZED) for m in (content, repaired))
                for before, after in zip(*results, strict=True):
                    np.testing.assert_array_equal(before, after)

    def test_the_minimum_runtime_follows_the_ops(self):
        source, data = SAMPLES / "digits_cnn.tflite", SAMPLES / "digits.npz"
        cli("quantize", source, "--data", data, "-o", self.folder / "int8.tflite")
        content = (self.folder / "int8.tflite").read_bytes()
        [needed] = minimum_runtime(content)
        self.assertNotEqual([needed], minimum_runtime(source.read_bytes()))
        major, minor, _ = map(int, needed.split("."))
        for release, fits in ((needed, True), (f"{major}.{minor - 1}", False)):
            found = [f["id"] for f in self.check(content, "--target", f"tflite:{release}")]
            self.assertEqual("op-version-too-new" not in found, fits)

    def test_one_weight_scale_lowers_a_hybrid_version(self):
        content, inputs = built(layer("FULLY_CONNECTED", np.float32))
        model = parse_model(content)
        model.operatorCodes[0].version = 12
        options = ("--target", "tflite:2.13", "--choose", "op-version-too-new")
        repaired = self.fixed(pack_model(model), *options)
        self.assertEqual([code.version for code in parse_model(repaired).operatorCodes], [3])
        [wanted] = run(float_twin(content), inputs, OPTIMIZED)
        self.assertEqual(verdict(repaired, inputs, wanted, OPTIMIZED), RIGHT)
