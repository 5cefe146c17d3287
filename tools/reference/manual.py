"""The parts of docs/*.md between `<!-- generated: NAME -->` and `<!-- end -->`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from description import Command, Description, Option, json_from

ROOT = Path(__file__).resolve().parents[2]
MARKED = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
PASS_DECLARATIONS = {
    "quantizing": "core/passes/Passes.td",
    "tensorflow": "core/passes/tensorflow/TfPasses.td",
    "lowering": "core/passes/lowering/LoweringPasses.td",
}


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"

    return line(head) + "|---" * len(head) + "|\n" + "".join(map(line, rows))


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def linked(text: str) -> str:
    """The help names the manual's pages by their files."""
    return re.sub(r"\b([a-z-]+\.md)(#[a-z-]+)?", r"[\1](\g<0>)", text)


def sentences(*texts: str) -> str:
    return ". ".join(filter(None, texts)).rstrip(".")


def plain_number(text: str) -> str:
    """MLIR prints 99.99 as 9.999000e+01."""
    return f"{float(text):g}" if re.fullmatch(r"[\d.]+e[+-]\d+", text) else text


def own_options(command: Command) -> list[Option]:
    return [each for each in command.options if each.names[-1] not in ("--help", "--version")]


def command_parts(described: Description) -> dict[str, str]:
    commands = described.cli.commands
    users: dict[Option, list[str]] = defaultdict(list)
    for command in commands:
        for option in own_options(command):
            users[replace(option, is_required=False)].append(command.name)
    everywhere = len(commands)
    return {
        "commands": table(
            ["command", "does"],
            [
                (code([each.usage]), linked(sentences(each.summary, each.details)))
                for each in commands
            ],
        ),
        "options": table(
            ["option", "on", "meaning"],
            [
                (
                    code([option.usage]),
                    "all" if len(on) == everywhere else code(on),
                    linked(option.meaning),
                )
                for option, on in sorted(
                    users.items(), key=lambda entry: (-len(entry[1]), entry[1])
                )
            ],
        ),
        "window options": table(
            ["option", "meaning"],
            [
                (code([option.usage]), linked(option.meaning))
                for option in own_options(described.window)
                if option not in users
            ],
        ),
    }


def pass_descriptions(source: str, llvm: Path) -> dict[str, str]:
    """By name. A built pass knows only its summary."""
    include = llvm.parent / "include"
    records = json_from(llvm / "llvm-tblgen", "--dump-json", "-I", include, ROOT / source)
    passes = [records[name] for name in records["!instanceof"]["Pass"]]
    return {each["argument"]: " ".join(each["description"].split()) for each in passes}


def pass_tables(passes: list[dict[str, Any]], descriptions: dict[str, str]) -> str:
    users: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for each in passes:
        for option in each["options"]:
            users[option["name"], option["default"], option["summary"]].append(each["name"])
    summaries = [
        (code([each["name"]]), sentences(each["summary"], descriptions.get(each["name"], "")))
        for each in passes
    ]

    def named(on: list[str]) -> str:
        others = [each["name"] for each in passes if each["name"] not in on]
        return f"all but {code(others)}" if len(others) < len(on) else code(on)

    options = [
        (named(on), code([name]), plain_number(default), summary)
        for (name, default, summary), on in users.items()
    ]
    return (
        table(["pass", "does"], summaries)
        + "\n"
        + table(["pass", "option", "default", "meaning"], options)
    )


def pass_parts(described: Description, llvm: Path) -> dict[str, str]:
    parts = {}
    left = described.passes
    for group, source in PASS_DECLARATIONS.items():
        descriptions = pass_descriptions(source, llvm)
        own = [each for each in left if each["name"] in descriptions]
        left = [each for each in left if each not in own]
        parts[f"passes {group}"] = pass_tables(own, descriptions)
    repairs = [each for each in left if each["name"].startswith("tfl-")]
    parts["passes repairs"] = pass_tables(repairs, {})
    parts["passes mlir"] = code(each["name"] for each in left if each not in repairs) + ".\n"
    return parts


def finding_parts(described: Description) -> dict[str, str]:
    rows = defaultdict(list)
    for check in described.checks:
        rows[check["concern"]].append((code([check["id"]]), check["fires_when"], check["fix"]))
    return {f"findings {name}": table(["id", "fires when", "fix"], rows[name]) for name in rows}


def stale_pages(described: Description, llvm: Path) -> dict[Path, str]:
    """The new text of each page that differs from the code."""
    parts = pass_parts(described, llvm) | finding_parts(described)
    stale = {}
    for page in sorted((ROOT / "docs").glob("*.md")):
        old = page.read_text(encoding="utf-8")
        new = MARKED.sub(lambda found: found[1] + parts.pop(found[2]) + found[3], old)
        if new != old:
            stale[page] = new
    if parts:
        raise LookupError(f"no page of the manual holds {', '.join(parts)}")
    return stale
