"""A converted model is the same model, as TensorFlow's own schema and interpreter see it."""

import io
import struct
import xml.etree.ElementTree as xml
import zipfile

import numpy as np
from harness import (
    MODELS,
    OP_NAMES,
    OracleTest,
    cli,
    in_child,
    interpreter,
    pack_model,
    parse_model,
    schema,
)


def plain(value):
    """Comparable data. An absent list, text or table equals an empty one; NaN equals NaN."""
    if isinstance(value, np.ndarray):
        return value.tobytes() or None
    if isinstance(value, list):
        return [plain(item) for item in value] or None
    if hasattr(value, "__dict__"):
        return {name: plain(field) for name, field in vars(value).items()}
    return repr(value) if isinstance(value, float) else value if value != b"" else None


def contents(content):
    """All that a file says, with buffers and operator codes in place of their numbers."""
    model = parse_model(content)
    sharing = {}

    def data(index):
        buffer = model.buffers[index]
        if buffer.offset > 1:
            return content[buffer.offset : buffer.offset + buffer.size]
        return plain(buffer.data)

    described = plain(model)
    for graph, graph_entry in zip(model.subgraphs, described["subgraphs"], strict=True):
        for tensor, entry in zip(graph.tensors or [], graph_entry["tensors"] or [], strict=True):
            stored = data(tensor.buffer)
            entry["buffer"] = stored and (stored, sharing.setdefault(tensor.buffer, len(sharing)))
            if entry["quantization"] == plain(schema.QuantizationParametersT()):
                entry["quantization"] = None
        for entry in graph_entry["operators"] or []:
            code = model.operatorCodes[entry.pop("opcodeIndex")]
            builtin = max(code.builtinCode, code.deprecatedBuiltinCode)
            entry["code"] = (builtin, code.customCode or None, code.version)
    for entry in described["metadata"] or []:
        entry["buffer"] = data(entry["buffer"])
    stray = model.metadataBuffer
    described["metadataBuffer"] = [data(index) for index in ([] if stray is None else stray)]
    described["by offset"] = any(buffer.offset > 1 for buffer in model.buffers)
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            described["zip"] = {name: archive.read(name) for name in archive.namelist()}
    del described["buffers"], described["operatorCodes"]
    return described


def outputs(content):
    runner = interpreter(content)
    random = np.random.default_rng(0)
    for port in runner.get_input_details():
        kind = np.dtype(port["dtype"])
        if kind.kind in "SO":
            value = np.full(port["shape"], b"some words")
        elif kind.kind == "f":
            value = random.uniform(0, 1, port["shape"]).astype(kind)
        else:
            value = random.integers(0, 100 if kind.itemsize < 4 else 1, port["shape"]).astype(kind)
        runner.set_tensor(port["index"], value)
    runner.invoke()
    ports = runner.get_output_details()
    return [(port["name"], repr(runner.get_tensor(port["index"]).tolist())) for port in ports]


def random_options(table, random):
    """Fills each field by trying values until the schema's own packer takes one."""
    options = table()
    for name, default in vars(options).items():
        if isinstance(default, bool):
            candidates = [not default]
        elif isinstance(default, float):
            candidates = [float(np.float32(random.normal()))]
        elif isinstance(default, int):
            candidates = [default + 1]
        else:
            candidates = ['text\n"é', [1, 0, 1]]
        for candidate in candidates:
            setattr(options, name, candidate)
            try:
                pack_model(options)
                break
            except (TypeError, ValueError, struct.error):
                continue
    return options


class RoundTripTest(OracleTest):
    def convert_both_ways(self, source):
        direct, text, indirect = (self.folder / name for name in ("a.tflite", "b.mlir", "c.tflite"))
        cli("convert", source, "-o", direct)
        cli("convert", source, "-o", text)
        cli("convert", text, "-o", indirect)
        self.assertEqual(direct.read_bytes(), indirect.read_bytes())
        self.assertEqual(contents(source.read_bytes()), contents(direct.read_bytes()))
        return direct.read_bytes()

    def test_corpus(self):
        ran = 0
        for path in MODELS:
            with self.subTest(path.name):
                converted = self.convert_both_ways(path)
                want = in_child(outputs, path.read_bytes())
                self.assertEqual(want, in_child(outputs, converted))
                ran += want is not None
        self.assertGreater(ran, 0.8 * len(MODELS))

    def test_corpus_draws(self):
        for path in MODELS:
            with self.subTest(path.name):
                ops = sum(len(g.operators or []) for g in parse_model(path.read_bytes()).subgraphs)
                self.assertEqual(cli("render", path, "-o", self.folder / "graph.svg")["ops"], ops)
                self.assertTrue(xml.parse(self.folder / "graph.svg").getroot().tag.endswith("svg"))

    def test_every_builtin_options_table_and_tensor_type(self):
        random = np.random.default_rng(1)
        model, graph = schema.ModelT(), schema.SubGraphT()
        model.version, model.subgraphs, model.buffers = 3, [graph], [schema.BufferT()]
        model.operatorCodes, graph.tensors, graph.operators = [], [], []
        types = [code for name, code in vars(schema.TensorType).items() if name.isupper()]
        tables = [
            (field, tag, getattr(schema, name + "T"))
            for field in ("builtinOptions", "builtinOptions2")
            for name, tag in vars(getattr(schema, "B" + field[1:])).items()
            if name.endswith("Options")
        ]

        def tensor(is_constant):
            entry = schema.TensorT()
            entry.name, entry.shape = f"t{len(graph.tensors)}", [2, 8]
            entry.type = types[len(graph.tensors) % len(types)]
            if is_constant:
                entry.buffer = len(model.buffers)
                model.buffers.append(schema.BufferT())
                model.buffers[-1].data = random.integers(0, 256, 16, np.uint8)
            graph.tensors.append(entry)
            return len(graph.tensors) - 1

        graph.inputs = graph.outputs = [tensor(False)]
        for builtin in OP_NAMES:
            code, op = schema.OperatorCodeT(), schema.OperatorT()
            code.builtinCode, code.deprecatedBuiltinCode = builtin, min(builtin, 127)
            op.opcodeIndex = len(model.operatorCodes)
            op.inputs, op.outputs = [graph.outputs[0], tensor(True), -1], [tensor(False)]
            field, tag, table = tables[builtin % len(tables)]
            setattr(op, field + "Type", tag)
            setattr(op, field, random_options(table, random))
            model.operatorCodes.append(code)
            graph.operators.append(op)
            graph.outputs = op.outputs
        source = self.folder / "all.tflite"
        source.write_bytes(pack_model(model))
        self.convert_both_ways(source)
