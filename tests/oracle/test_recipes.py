"""Whatever the mode and the rules, TensorFlow Lite runs what we write, and gets it right."""

import json

import numpy as np
from harness import (
    MODELS,
    OPTIMIZED,
    XNNPACK,
    OracleTest,
    float_ops,
    in_child,
    op_name,
    parse_model,
    schema,
    try_cli,
)
from test_quantized_graphs import (
    SINGLES,
    UNARY,
    convert,
    outputs,
    random_graph,
    worst_sqnr,
    write_samples,
)


def random_rules(content, seed):
    """A precision for about half of the ops, and for some of them one weight scale."""
    random = np.random.default_rng(seed)
    model = parse_model(content)
    graph = model.subgraphs[0]
    rules = []
    for op in graph.operators:
        if not rules or random.random() < 0.5:
            name = graph.tensors[op.outputs[0]].name.decode()
            rules.append({"name": name, "precision": random.choice(["int16", "int16", "float"])})
            if "CONV" in op_name(model, op) and random.random() < 0.5:
                rules[-1]["per_axis"] = False
    return rules


def wider_ranges(content, seed):
    """Twice the range for some int8 results."""
    random = np.random.default_rng(seed)
    graph = parse_model(content).subgraphs[0]
    rules = []
    for op in graph.operators:
        tensor = graph.tensors[op.outputs[0]]
        if tensor.type == schema.TensorType.INT8 and random.random() < 0.5:
            scale, zero = float(tensor.quantization.scale[0]), int(tensor.quantization.zeroPoint[0])
            if scale not in (1 / 256, 1 / 128, 1 / 16):
                ends = [2 * scale * (end - zero) for end in (-128, 127)]
                rules.append({"name": tensor.name.decode(), "range": ends})
    return rules


def score_each(models, samples, want, resolvers=(XNNPACK,)):
    return {
        kind: min(worst_sqnr(want, outputs(model, resolver, samples)) for resolver in resolvers)
        for kind, model in models.items()
    }


class RecipesTest(OracleTest):
    def quantize(self, content, recipe, with_samples=True):
        """The model, or None if the command gave one line for why there is none."""
        model, path, out = (self.folder / name for name in ("in.tflite", "r.json", "out.tflite"))
        model.write_bytes(content)
        path.write_text(json.dumps({"version": 1, **recipe}))
        samples = ["--data", self.folder / "samples.npz"] * with_samples
        done = try_cli("quantize", model, "--recipe", path, "-o", out, *samples)
        self.refusal = done.stderr
        if done.returncode != 0:
            self.assertEqual((done.returncode, done.stderr.count("\n")), (2, 1), done.stderr)
        return out.read_bytes() if done.returncode == 0 else None

    def check_graph(self, name, content, seed):
        samples = write_samples(self.folder, content)
        want = outputs(content, OPTIMIZED, samples)
        int8 = self.quantize(content, {})
        trials = {
            "int16x8": (content, {"mode": "int16x8"}, 1),
            "mixed": (content, {"rules": random_rules(content, seed)}, 6),
            "edited": (int8, {"rules": random_rules(int8, seed)}, 6),
            "all int16": (int8, {"rules": [{"pattern": "*", "precision": "int16"}]}, 3),
            "ranges": (int8, {"rules": wider_ranges(int8, seed)}, 16),
        }
        has_int8_ops = len(float_ops(int8)) < len(float_ops(content))
        with self.subTest(name):
            models = {"int8": int8}
            for kind, (start, recipe, _) in trials.items():
                if recipe.get("rules") != [] and (has_int8_ops or start is content):
                    models[kind] = self.quantize(start, recipe, with_samples=start is content)
                    self.assertIsNotNone(models[kind], self.refusal)
            scored = in_child(score_each, models, samples, want, (XNNPACK, OPTIMIZED))
            self.assertIsNotNone(scored, "one of them does not run")
            int8_db = min(scored.pop("int8"), 35)
            for kind, score in scored.items():
                self.assertGreater(score, int8_db - trials[kind][2], kind)

    def test_each_kind_of_op(self):
        for seed, (name, graph) in enumerate({**UNARY, **SINGLES}.items()):
            self.check_graph(name, convert(graph), seed)

    def test_random_graphs(self):
        for seed in range(15):
            self.check_graph(seed, convert(random_graph(seed)), seed)

    def test_corpus(self):
        recipes = {
            "int16x8": {"mode": "int16x8"},
            "dynamic": {"mode": "dynamic"},
            "weight-only": {"mode": "weight-only"},
            "fp16": {"mode": "fp16"},
            "all float": {"rules": [{"pattern": "*", "precision": "float"}]},
        }
        found = {kind: [] for kind in recipes}
        for path in MODELS:
            content = path.read_bytes()
            samples, want = in_child(self.samples_and_outputs, content) or (None, None)
            with self.subTest(path.name):
                results = {
                    kind: result
                    for kind, recipe in (recipes.items() if want else ())
                    if (result := self.quantize(content, recipe, kind in ("int16x8", "all float")))
                }
                scored = results and in_child(score_each, results, samples, want)
                self.assertIsNotNone(scored, "one of them does not run")
                for kind, score in scored.items():
                    found[kind].append(score)
        # Random inputs leave a few networks with outputs that any rounding upsets.
        for kind, values in found.items():
            tenth_db = sorted(values)[len(values) // 10]
            print(f"{kind}: {len(values)} corpus models run, nine in ten above {tenth_db:.0f} dB")
            self.assertGreater(len(values), 40)
            self.assertGreater(tenth_db, 10, kind)

    def samples_and_outputs(self, content):
        samples = write_samples(self.folder, content, count=2)
        return samples, outputs(content, XNNPACK, samples)
