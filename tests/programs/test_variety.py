"""Files as people name, save and mix them up."""

import gzip
import io
import json
import os
import pickle
import shutil
import struct
import zipfile

from harness import DATA, ROOT, ProgramTest

MODEL = "digits_cnn.tflite"
RECIPE = {
    "version": 1,
    "ranges": "percentile",
    "percentile": 99.5,
    "rules": [{"name": "head/conv_2d", "range": [0, 7.25]}],
}
TARGET = {
    "version": 1,
    "extends": "tflite",
    "kernels": [{"name": "tfl.add", "constraint": "OutputInputSameScale"}],
}
GRAPH = """node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "shape" value { shape { dim { size: 2 } } } } }
node { name: "y" op: "LeakyRelu" input: "x" attr { key: "T" value { type: DT_FLOAT } }
  attr { key: "alpha" value { f: 0.25 } } }
"""
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 9\n" % (b"0" * 64)


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def as_on_windows(text):
    return text.replace("\n", "\r\n").encode("utf-8-sig")


class VarietyTest(ProgramTest):
    def written(self, output, *arguments):
        self.cli(*arguments, "-o", output)
        return self.read(output)

    def assert_window_opens(self, *arguments):
        done = self.execute("quantlens", *arguments, "--size", "800x600", "--screenshot", "A.PNG")
        self.assertEqual(done.stderr, b"")
        self.assertEqual(self.read("A.PNG")[1:4], b"PNG")


class Names(VarietyTest):
    def test_spaces_and_other_letters_in_any_locale(self):
        expected = self.written("plain.tflite", "quantize", MODEL, *DATA)
        place = "мои 模型 (1), 100% {a} 'é'"
        (self.folder / place).mkdir()
        model = self.write(f"{place}/ネット 1.tflite", self.read(MODEL))
        data = ("--data", self.write(f"{place}/δεδομένα.npz", self.read("digits.npz")))
        for locale in ("C", "C.UTF-8"):
            self.environment |= {"LANG": locale, "LC_ALL": locale}
            output = f"{place}/выход {locale}.tflite"
            self.assertEqual(self.written(output, "quantize", model, *data), expected)
            self.assertEqual(self.cli_json("info", output)["file"], output)
            report = self.written(f"{place}/报告.html", "compare", model, output, *data)
            self.assertIn("ネット 1.tflite", report.decode())
            self.assert_window_opens(model, *data, "--steps", "4")

    def test_a_name_that_is_not_utf8(self):
        model = self.write(os.fsdecode(b"caf\xe9.tflite"), self.read(MODEL))
        output = os.fsdecode(b"na\xefve.tflite")
        self.assertIn("ve.tflite", self.cli("quantize", model, *DATA, "-o", output))
        self.assertEqual(self.cli_json("info", model)["ops"], 9)
        self.assertIn("layers", self.cli_json("compare", model, output, *DATA))
        self.assert_window_opens(model)

    def test_upper_case_extensions(self):
        def outputs(case):
            def name(extension):
                return f"{case.__name__}.{case(extension)}"

            data = ("--data", self.write("in-" + name("npz"), self.read("digits.npz")))
            recipe = self.write("in-" + name("json"), json.dumps(RECIPE).encode())
            graph = self.write(name("pbtxt"), GRAPH.encode())
            saving = ("--recipe", recipe, "--save-recipe", "saved-" + name("json"))
            return [
                self.written(name("mlir"), "convert", MODEL),
                self.written(name("tflite"), "quantize", name("mlir"), *data, *saving),
                self.read(saving[-1]),
                self.written(name("npz"), "run", name("tflite"), *data),
                self.written(name("svg"), "render", name("tflite")),
                self.written(name("csv"), "compare", name("tflite"), *data),
                self.written(name("html"), "compare", name("tflite"), *data)[:15],
                self.written(name("json"), "compare", name("tflite"), *data)[:1],
                self.written("graph-" + name("tflite"), "convert", graph),
            ]

        self.assertEqual(outputs(str.upper), outputs(str.lower))

    def test_a_tflite_under_any_name(self):
        expected = self.written("plain.tflite", "convert", MODEL)
        for name in ("m.bin", "m.lite", "m.TFL", "m", "m.pb", "m.mlir", "m.onnx"):
            with self.subTest(name):
                self.write(name, self.read(MODEL))
                self.assertEqual(self.written("out.tflite", "convert", name), expected)


class DecimalComma(VarietyTest):
    def results(self):
        recipe = self.write("recipe.json", json.dumps(RECIPE).encode())
        graph = self.write("graph.pbtxt", GRAPH.encode())
        passes = ("--passes", "calibrate{ranges=percentile percentile=99.5}")
        return [
            self.written("int8.tflite", "quantize", MODEL, *DATA, "--recipe", recipe),
            self.written("other.tflite", "quantize", MODEL, *DATA, "--percentile", "99.5"),
            self.written("ranges.mlir", "convert", MODEL, *DATA, *passes),
            self.written("int8.mlir", "convert", "int8.tflite"),
            self.written("graph.mlir", "convert", graph),
            self.written("int8.svg", "render", "int8.mlir"),
            self.written("report.csv", "compare", MODEL, "int8.tflite", *DATA),
            self.cli("why", "int8.tflite"),
        ]

    def test_changes_no_result(self):
        self.environment["LC_ALL"] = "C.UTF-8"
        expected = self.results()
        self.execute("localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8")
        self.environment |= {"LOCPATH": str(self.folder), "LC_ALL": "de_DE.UTF-8"}
        self.assertEqual(self.execute("locale", "decimal_point").stdout, b",\n")
        for index, (found, wanted) in enumerate(zip(self.results(), expected, strict=True)):
            self.assertTrue(found == wanted, f"result {index} differs")
        self.assert_window_opens("int8.mlir", "--compare", MODEL, *DATA)


class SavedOnWindows(VarietyTest):
    def test_recipes_targets_and_models_read_alike(self):
        regions = (
            "calibrate, quant-wrap-regions, xla-hlo-propagate-quant{target=target.json}, "
            "quant-unwrap-regions, tfl-quantize, tfl-post-quantize"
        )
        mlir = self.written("plain.mlir", "convert", MODEL).decode()
        for name, text, arguments in [
            ("recipe.json", RECIPE, ("quantize", MODEL, *DATA, "--recipe", "recipe.json")),
            ("target.json", TARGET, ("convert", MODEL, *DATA, "--passes", regions)),
            ("model.mlir", mlir, ("convert", "model.mlir")),
            ("graph.pbtxt", GRAPH, ("convert", "graph.pbtxt")),
        ]:
            with self.subTest(name):
                text = text if isinstance(text, str) else json.dumps(text, indent=2)
                self.write(name, text.encode())
                expected = self.written("out.tflite", *arguments)
                self.write(name, as_on_windows(text))
                self.assertEqual(self.written("out.tflite", *arguments), expected)
                self.write(name, text.encode("utf-16"))
                refusal = self.refusal(*arguments, "-o", "out.tflite")
                self.assertIn(f"{name}: the text is in UTF-16; save it as UTF-8", refusal)


class DeviceFiles(ProgramTest):
    def test_an_axis_that_the_weights_lack_is_refused(self):
        kernel = {"name": "k", "constraint": "CustomScale", "weight_axis": 2}
        self.write("device.json", json.dumps({"kernels": [kernel]}).encode())
        self.write(
            "region.mlir",
            b"""!f = tensor<2x2xf32>
            func.func @main(%x: !f) -> !f {
              %w = arith.constant dense<1.0> : !f
              %y = "quantfork.region"(%x, %w) <{logical_kernel = "k", output_specs = [f32],
                  input_specs = [!quant.uniform<i8:f32, 0.1>, f32]}> ({
              ^bb0(%a: !f, %b: !f):
                "quantfork.return"(%a) : (!f) -> ()
              }) : (!f, !f) -> !f
              return %y : !f
            }""",
        )
        passes = "func.func(xla-hlo-propagate-quant{target=device.json})"
        refusal = self.refusal("convert", "region.mlir", "--passes", passes, "-o", "out.mlir")
        self.assertIn("its weights have no axis 2", refusal)


class OtherFiles(VarietyTest):
    def test_other_frameworks_are_named_with_the_way_on(self):
        header = b'{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}'
        keras = zip_of({"metadata.json": '{"keras_version": "3.3.3"}', "config.json": "{}"})
        for extension, contents, words in [
            ("onnx", b"\x08\x09\x12\x07pytorch\x1a\x032.1", "an ONNX model; .*onnx2tf"),
            ("h5", b"\x89HDF\r\n\x1a\n" + bytes(40), "a Keras model.*model.export"),
            ("keras", keras, "a Keras model; .*from_keras_model"),
            ("pt", zip_of({"archive/data.pkl": "."}), "a PyTorch file; .*ai-edge-torch"),
            ("pth", pickle.dumps(0x1950A86A20F9469CFC6C, protocol=2), "a PyTorch file"),
            ("safetensors", struct.pack("<Q", len(header)) + header, "a safetensors file; .*graph"),
            ("gguf", b"GGUF\3\0\0\0", "a GGUF file; .*graph"),
            ("zip", zip_of({MODEL: self.read(MODEL)}), "an archive; unpack"),
            ("gz", gzip.compress(self.read(MODEL)), "an archive; unpack"),
            ("npz", self.read("digits.npz"), "a NumPy file; give it as the samples"),
        ]:
            for name in (f"m.{extension}", "m.tflite", "m.pb", "m.bin"):
                with self.subTest(extension, name=name):
                    refusal = self.refusal("info", self.write(name, contents))
                    self.assertRegex(refusal, f"{name}: .*{words}")
        refusal = self.refusal("m.onnx", "--screenshot", "a.png", program="quantlens")
        self.assertIn("an ONNX model", refusal)

    def test_a_file_that_was_not_fetched_is_named_wherever_it_stands(self):
        (self.folder / "images").mkdir()
        shutil.copytree(ROOT / "tests/tensorflow/saved_model", self.folder / "saved")
        quantize = ("quantize", MODEL, "-o", "out.tflite")
        for name, arguments in [
            ("m.tflite", ("info", "m.tflite")),
            ("m.pb", ("info", "m.pb")),
            ("saved/variables/variables.data-00000-of-00001", ("info", "saved")),
            ("saved/saved_model.pb", ("info", "saved")),
            ("d.npz", (*quantize, "--data", "d.npz")),
            ("d.bin", (*quantize, "--data", "d.bin")),
            ("images/1.png", (*quantize, "--data", "images")),
            ("r.json", (*quantize, *DATA, "--recipe", "r.json")),
        ]:
            with self.subTest(name):
                self.write(name, LFS_POINTER)
                file = os.path.basename(name)
                self.assertRegex(self.refusal(*arguments), f"{file}'?: .*LFS pointer.*git lfs pull")
        self.write("m.tflite", b"\n\n<!DOCTYPE html>\n<html></html>")
        self.assertIn("a web page", self.refusal("info", "m.tflite"))
