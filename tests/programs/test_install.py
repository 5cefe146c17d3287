"""What `cmake --install` gives works on its own."""

import re
import shutil

from harness import BUILD, ROOT, ProgramTest


class Installed(ProgramTest):
    def install(self, component):
        """Returns the prefix, which has been moved since."""
        first = self.folder / "first"
        self.execute("cmake", "--install", BUILD, "--prefix", first, "--component", component)
        return first.rename(self.folder / "moved prefix")

    def test_the_programs_open_the_sample_and_export_it(self):
        prefix = self.install("programs")
        self.assertIn(b"9 ops, 9 int8", self.execute(ROOT / "packaging/try.sh", prefix).stdout)

    def test_the_example_builds_against_the_library(self):
        prefix = self.install("library")
        for file in (prefix / "lib/cmake").rglob("*.cmake"):
            self.assertNotIn(str(ROOT), file.read_text())
        shutil.copytree(ROOT / "examples", self.folder / "source")
        self.execute("cmake", "-GNinja", "-Ssource", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.execute("cmake", "--build", "build")

        arguments = ("digits_cnn.tflite", "digits.npz", "pruned.tflite")
        printed = self.execute("build/prune-and-quantize", *arguments).stdout.decode()
        figures = {name: float(value) for name, value in re.findall(r"(.+): ([\d.]+)", printed)}
        self.assertGreater(figures["rewrites"], 0)
        self.assertTrue(30 < figures["pruned and int8"] < figures["pruned"] < 60, figures)
        self.assertRegex(self.cli("info", "pruned.tflite"), r"CONV_2D +3 +int8")

        stable = (ROOT / "docs/library.md").read_text().partition("## The stable interface")[2]
        for header in re.findall(r"`([\w/]+\.h)`", stable):
            self.assertTrue((prefix / "include/quantlens/core" / header).exists(), header)


class ShellHelp(ProgramTest):
    SHARE = BUILD / "packaging/share"

    def offers(self, line):
        """What bash offers for the last word of `line`, beside files."""
        script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            compopt() { :; }; "_$1" "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
        words = line.split(" ")
        completion = self.SHARE / "bash-completion/completions" / words[0]
        return self.execute("bash", "-c", script, "-", completion, *words).stdout.decode().split()

    def test_bash_completes_commands_options_and_choices(self):
        self.assertEqual(self.offers("quantlens-cli qu"), ["quantize"])
        self.assertEqual(self.offers("quantlens-cli check a.tflite --stri"), ["--strict"])
        self.assertEqual(self.offers("quantlens-cli info a.tflite --stri"), [])
        self.assertEqual(self.offers("quantlens-cli tune a.tflite --io i"), ["int8", "int16"])
        self.assertEqual(self.offers("quantlens-cli tune a.tflite --data "), [])
        self.assertEqual(self.offers("quantlens --theme d"), ["dark"])

    def test_man_pages_and_zsh_know_every_option_of_the_help(self):
        commands = self.offers("quantlens-cli ")
        helps = {
            "quantlens": self.execute("quantlens", "--help").stdout.decode(),
            "quantlens-cli": "".join(self.cli(command, "--help") for command in commands),
        }
        for program, text in helps.items():
            page = (self.SHARE / f"man/man1/{program}.1").read_text().replace("\\-", "-")
            zsh = (self.SHARE / f"zsh/vendor-completions/_{program}").read_text()
            options = set(re.findall(r"--[a-z][a-z-]+", text))
            self.assertGreater(len(options), 10)
            for option in options:
                self.assertIn(option, page)
                self.assertIn(f"{option}[", zsh)
