"""What the commands say of the files that they write, and what they do with sessions."""

import json
import os
import shutil

from harness import DATA, ROOT, ProgramTest

CNN = "digits_cnn.tflite"


class SummaryTest(ProgramTest):
    def test_a_changed_interface_is_spelled_out(self):
        command = ("quantize", CNN, *DATA, "--io", "int8", "-o", "out.tflite")
        text = self.cli(*command)
        self.assertIn("Feed it round(value / 0.003921569) - 128, clamped to int8.", text)
        self.assertIn("Read back and checked: no errors", text)
        result = self.cli_json(*command)
        summary = result["export"]
        self.assertEqual(summary["before"]["bytes"], len(self.read(CNN)))
        self.assertEqual(summary["after"]["bytes"], len(self.read("out.tflite")))
        self.assertEqual(summary["after"]["precisions"], result["precisions"])
        (port,) = summary["inputs"]
        self.assertEqual((port["before"]["type"], port["after"]["type"]), ("float32", "int8"))
        written = self.cli_json("info", "out.tflite")
        self.assertEqual(port["after"]["scales"], written["inputs"][0]["scales"])

    def test_errors_are_those_for_the_target(self):
        command = ("quantize", CNN, "--mode", "dynamic", "-o", "out.tflite")
        self.assertEqual(self.cli_json(*command)["export"]["errors"], [])
        errors = self.cli_json(*command, "--target", "micro")["export"]["errors"]
        self.assertEqual({error["id"] for error in errors}, {"target-unsupported"})


class ExtractTest(ProgramTest):
    def test_ids_and_names_give_the_same_reproducer(self):
        ops = self.cli_json("info", CNN, "--ops")["op_list"]
        ids = f"#{ops[1]['id']}-{ops[-1]['id']}"
        self.cli("extract", CNN, "--ops", ids, "-o", "ids.tflite", *DATA, "--save-inputs", "in.npz")
        self.cli("extract", CNN, "--inputs", ops[0]["name"], "-o", "names.tflite")
        self.assertEqual(self.read("ids.tflite"), self.read("names.tflite"))
        self.cli("run", "ids.tflite", "--data", "in.npz", "-o", "part.npz")
        self.cli("run", CNN, *DATA, "-o", "whole.npz")
        self.assertEqual(self.read("part.npz"), self.read("whole.npz"))

    def test_bad_requests(self):
        for options, cause in {
            (): "say what to extract",
            ("--ops", "9999"): "there is no op 9999",
            ("--ops", "9-x"): "ids and ranges",
            ("--outputs", "nowhere"): "there is no tensor 'nowhere'",
            ("--ops", "1-99", "--save-inputs", "in.npz"): "needs samples",
            ("--ops", "1-99", "--save-inputs", "digits.npz", *DATA): "overwrite the samples",
        }.items():
            self.assertIn(cause, self.refusal("extract", CNN, "-o", "out.tflite", *options))
        self.assertFalse((self.folder / "out.tflite").exists())


class SessionTest(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/session/version1", self.folder, dirs_exist_ok=True)
        session = {
            "format": "quantlens-session",
            "version": 1,
            "model": {"path": CNN},
            "samples": {"file": {"path": "digits.npz"}},
            "recipe": {"version": 1, "per_tensor": True},
            "view": {"target": "micro"},
        }
        self.write("fresh.qlens", json.dumps(session).encode())

    def test_it_brings_its_samples_recipe_and_target_and_options_override_them(self):
        for options in ((), ("--io", "int8"), ("--random", "3")):
            samples = () if "--random" in options else DATA
            self.cli("quantize", CNN, *samples, "--per-tensor", *options, "-o", "plain.tflite")
            result = self.cli_json("quantize", "fresh.qlens", *options, "-o", "out.tflite")
            self.assertEqual(self.read("out.tflite"), self.read("plain.tflite"), options)
            self.assertEqual(result["export"]["target"], "micro")

    def test_every_command_takes_its_steps(self):
        self.assertIn("int8", self.cli_json("info", "tuned.qlens")["precisions"])
        self.assertTrue(self.cli_json("compare", "tuned.qlens")["layers"])
        self.assertTrue(self.cli_json("compare", "model.mlir", "tuned.qlens")["layers"])
        self.assertTrue(self.cli_json("why", "tuned.qlens")["tensors"])
        self.assertTrue(self.cli_json("sensitivity", "fresh.qlens")["layers"])
        self.assertEqual(self.cli_json("check", "tuned.qlens")["counts"]["error"], 0)
        self.assertGreater(self.cli_json("run", "tuned.qlens", "-o", "out.npz")["samples"], 0)
        self.cli("render", "tuned.qlens", "-o", "out.svg")
        self.assertIn(b"int8", self.read("out.svg"))
        self.cli("extract", "tuned.qlens", "--ops", "1-999", "-o", "out.mlir")
        self.assertIn(b"!quant.uniform", self.read("out.mlir"))
        self.cli("convert", "tuned.qlens", "-o", "first.tflite")
        self.cli("quantize", "tuned.qlens", "-o", "second.tflite")
        self.assertEqual(self.read("first.tflite"), self.read("second.tflite"))
        self.assertEqual(self.cli_json("diff", "tuned.qlens", "first.tflite")["differences"], [])

    def test_what_would_lose_a_part_of_it_is_refused(self):
        output = ("-o", "out.tflite")
        for option, cause in (("--per-tensor", "would drop"), ("--mode=fp16", "rule 1")):
            refusal = self.refusal("quantize", "tuned.qlens", option, *output)
            self.assertRegex(refusal, f"tuned.qlens: .*{cause}")
        self.assertIn("overwrite the model", self.refusal("convert", "fresh.qlens", "-o", CNN))
        os.remove(self.folder / "digits.npz")
        self.assertIn("digits.npz", self.refusal("convert", "fresh.qlens", *output))


class FaultTest(ProgramTest):
    def test_a_full_disk_is_one_message_and_damages_nothing(self):
        self.write("out.tflite", b"old")
        before = sorted(os.listdir(self.folder))
        command = f"ulimit -f 4; exec quantlens-cli convert {CNN} -o out.tflite"
        self.assertIn("out.tflite: cannot be written", self.refusal("-c", command, program="sh"))
        self.assertEqual(
            (self.read("out.tflite"), sorted(os.listdir(self.folder))), (b"old", before)
        )

    def test_only_commands_that_do_not_round_may_replace_the_model(self):
        os.symlink(CNN, self.folder / "link.tflite")
        for command in (("quantize", *DATA), ("tune", *DATA), ("extract", "--ops", "1-9")):
            self.assertIn("overwrite the model", self.refusal(*command, CNN, "-o", "link.tflite"))
        rounding = ("--passes", "tfl-store-float16", "-o", "link.tflite")
        self.assertIn("overwrite the model", self.refusal("convert", CNN, *rounding))
        self.assertIn("end in .png", self.refusal("--screenshot", CNN, program="quantlens"))
        self.cli("convert", CNN, "-o", "link.tflite")
        self.assertTrue((self.folder / "link.tflite").is_symlink())
        self.assertEqual(self.cli_json("info", CNN)["precisions"], {"float32": 9})
