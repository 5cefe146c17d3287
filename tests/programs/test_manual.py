"""The manual agrees with the programs."""

import os
import re
import shutil
import sys
from pathlib import Path

from harness import BUILD, ROOT, SAMPLES, ProgramTest

sys.path.append(str(ROOT / "tools/reference"))
import manual
from description import Description

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIALS = [page for page in PAGES if page.name in ("README.md", "guide.md")]


def commands_of(page):
    blocks = re.findall(r"^ *```sh\n(.*?)```", page.read_text(), re.DOTALL | re.MULTILINE)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return [line.strip() for line in lines if line.strip()]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


class Manual(ProgramTest):
    def test_the_generated_tables_are_fresh(self):
        llvm = Path(os.environ["QUANTLENS_LLVM_BIN"])
        stale = manual.stale_pages(Description(BUILD / "bin"), llvm)
        self.assertEqual([page.name for page in stale], [], "run ./dev manual")

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
                target = page.parent / file if file else page
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))

    def test_the_script_makes_every_picture(self):
        self.execute(ROOT / "tools/make_pictures.sh", BUILD / "bin", self.folder)
        made, kept = (
            {each.name for each in folder.glob("*.png")}
            for folder in (self.folder, ROOT / "docs/images")
        )
        self.assertEqual(made, kept)

    def test_every_command_of_the_readme_and_the_guide_runs(self):
        """Each page runs in one shell. A command that must fail ends in a comment `# exit N`."""
        dev_usage = (ROOT / "dev").read_text().partition("usage: ./dev")[2].partition("TEXT")[0]
        for page in TUTORIALS:
            home = self.folder / page.stem
            shutil.copytree(SAMPLES, home / "resources/samples")
            (home / "tmp").mkdir()
            script = [
                f"cd {home}",
                # The window would wait for its user.
                """quantlens() { [[ $* == *--screenshot* ]] || set -- "$@" --screenshot shot.png
                                 command quantlens "$@"; }""",
            ]
            commands = commands_of(page)
            self.assertTrue(commands)
            for command in commands:
                if command.startswith("./dev "):
                    # These would build the programs again; CI and `./dev package --check` run them.
                    self.assertIn(f"\n  {command.split()[1]} ", dev_usage)
                    continue
                status = re.search(r"#.*\bexit (\d)", command)
                script += [
                    command.replace("/tmp/", f"{home}/tmp/"),
                    f"(($? == {status[1] if status else 0})) || exit",
                ]
            with self.subTest(page=page.name):
                self.execute("bash", "-x", "-c", "\n".join(script))
