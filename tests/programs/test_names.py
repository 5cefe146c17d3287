"""A tensor's name stays text in all that the command line writes."""

import csv
import io
import json
import os
import re
import zipfile
from html.parser import HTMLParser
from xml.etree import ElementTree

from harness import DATA, ProgramTest

# Each starts with what a spreadsheet takes for a formula. U+009B is a terminal's escape in one
# character, U+202E turns the line around, and XML cannot hold U+FFFF. U+DCFF stands for a byte that
# is no UTF-8, and the wide letters are where a long name is cut.
TAIL = (
    "<evil a='1'>\"&amp;,\n\r\t\x1b[31m\x07\x9b\u202e\uffff\udcff\\{0}%s</script>-->]]>" + "層" * 30
)
SHOWN = "<evil a='1'>\"&amp;,\\n"
FLOAT, INT8 = "float.tflite", "int8.tflite"


def in_mlir(text):
    return "".join(f"\\{byte:02X}" for byte in os.fsencode(text))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *(name for name, _ in attributes)}

    def handle_data(self, data):
        self.text += data


class HostileNames(ProgramTest):
    def setUp(self):
        super().setUp()
        self.cli("convert", "digits_detector.tflite", "-o", "plain.mlir")
        self.names = []

        def rename(found):
            self.names.append(f"={len(self.names)}{TAIL}")
            return f'{found[1]}"{in_mlir(self.names[-1])}"'

        pattern = r'(#tfl\.tensor<\d+, |tfl\.name = |tfl\.description = )"[^"]*"'
        self.write("named.mlir", re.sub(pattern, rename, self.read("plain.mlir").decode()).encode())
        self.cli("convert", "named.mlir", "-o", FLOAT)
        self.cli("quantize", FLOAT, *DATA, "-o", INT8)

    def assert_harmless(self, text):
        self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\uffff]")
        # The name's line break would start a line with what follows it.
        self.assertNotIn("&amp;,\n", text)

    COMMANDS = [
        ("info", INT8),
        ("why", INT8),
        ("why", FLOAT, *DATA),
        ("check", INT8, *DATA, "--reference", FLOAT, "--preview"),
        ("check", INT8, "--fix", "--choose", "concat-range-mismatch:2", "-o", "fixed.tflite"),
        ("compare", FLOAT, INT8, *DATA, "--all-layers"),
        ("sensitivity", FLOAT, "--random", "8"),
        ("tune", FLOAT, "--random", "16", "--target-sqnr", "60", "-o", "tuned.tflite"),
        ("quantize", FLOAT, *DATA, "-o", "again.tflite"),
    ]

    def test_text_and_json(self):
        shown = ""
        for command in self.COMMANDS:
            with self.subTest(command):
                done = self.execute("quantlens-cli", *command, statuses=(0, 1))
                self.assert_harmless((done.stdout + done.stderr).decode())
                done = self.execute("quantlens-cli", *command, "--json", statuses=(0, 1))
                self.assert_harmless((done.stdout + done.stderr).decode())
                shown += json.dumps(json.loads(done.stdout))
        self.assertIn("<evil a='1'>", shown)
        self.assertIn(SHOWN, self.cli("info", INT8))
        self.assert_harmless(self.refusal("why", INT8, self.names[5] + "?"))

    def test_a_name_finds_its_tensor_as_it_is_and_as_it_is_shown(self):
        shown = self.cli_json("info", INT8)["inputs"][0]["name"]
        (stored,) = (name for name in self.names if name.split("<")[0] == shown.split("<")[0])
        for name in (shown, stored.replace("\udcff", "\ufffd")):
            recipe = {"version": 1, "rules": [{"name": name, "range": [0, 2.55]}]}
            self.write("recipe.json", json.dumps(recipe).encode())
            causes = self.cli("why", FLOAT, name, *DATA, "--recipe", "recipe.json")
            self.assertIn("range 0 to 2.55", causes)

    def test_csv_and_html(self):
        self.cli("compare", FLOAT, INT8, *DATA, "-o", "a.csv", "-o", "a.html")
        head, *rows = csv.reader(io.StringIO(self.read("a.csv").decode()))
        self.assertGreater(len(rows), 10)
        for row in rows:
            self.assertEqual(len(row), len(head))
            self.assertRegex(row[head.index("name")], r"^'=\d+" + re.escape(SHOWN))
            self.assert_harmless("".join(row))
        page = Page(self.read("a.html").decode())
        self.assertFalse(page.tags & {"evil", "script"})
        self.assertIn(SHOWN, page.text)
        self.assert_harmless(page.text)

    def test_svg(self):
        self.cli("render", INT8, "-o", "a.svg")
        drawing = ElementTree.fromstring(self.read("a.svg"))
        self.assertFalse([each.tag for each in drawing.iter() if "evil" in each.tag])
        self.assertIn("<evil", "".join(drawing.itertext()))
        self.assert_harmless("".join(drawing.itertext()))

    def test_mlir_keeps_each_name_exactly(self):
        self.cli("convert", FLOAT, "-o", "a.mlir")
        self.assert_harmless(self.read("a.mlir").decode())
        self.cli("convert", "a.mlir", "-o", "again.tflite")
        self.assertTrue(self.read("again.tflite") == self.read(FLOAT))
        self.assertGreater(self.read(FLOAT).count(os.fsencode(TAIL)), 20)

    def test_npz(self):
        self.cli("run", INT8, *DATA, "--all-tensors", "-o", "a.npz")
        with zipfile.ZipFile(self.folder / "a.npz") as archive:
            self.assertIsNone(archive.testzip())
            entries = archive.namelist()
        self.assertEqual(len(set(entries)), self.cli_json("info", INT8)["ops"])
        for entry in entries:
            self.assertRegex(entry, r"^=\d+" + re.escape(SHOWN) + r".*\.npy$")
            self.assert_harmless(entry)
