"""What the programs print for `--describe` (app/SelfDescription.cpp)."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any


def json_from(*command: str | Path) -> Any:
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


@dataclass(frozen=True)
class Option:
    names: tuple[str, ...]
    summary: str
    # CLI11's: "PATH", "TEXT:{light,dark}", or nothing for a flag.
    type: str
    default: str
    is_required: bool
    needs_value: bool

    @property
    def is_positional(self) -> bool:
        return not self.names[0].startswith("-")

    @property
    def choices(self) -> list[str]:
        listed = re.search(r":\{(.*)\}", self.type)
        return listed[1].split(",") if listed else []

    @property
    def value(self) -> str:
        """What stands for the value in a usage line."""
        name = "|".join(self.choices) or re.split(r":(?=[A-Z{])|:$", self.type)[0]
        return f"[{name}]" if name and not self.needs_value else name

    @property
    def takes_file(self) -> bool:
        if self.is_positional:
            return self.names[0] != "TENSOR"
        return self.value in ("FILE", "PATH", "MODEL", "TEXT")

    @property
    def meaning(self) -> str:
        return self.summary + (f" (default: {self.default})" if self.default else "")

    @property
    def usage(self) -> str:
        if self.is_positional:
            return self.names[0]
        return f"{', '.join(self.names)} {self.value}".strip()


class Command:
    """A program, or one of its commands."""

    def __init__(self, fields: dict[str, Any], program: str = "") -> None:
        self.name: str = fields["name"]
        self.full_name = f"{program} {self.name}".strip()
        self.summary: str = fields["summary"]
        self.details = " ".join(fields["details"].split())
        self.options = [
            Option(**each | {"names": tuple(each["names"])}) for each in fields["options"]
        ]
        self.commands = [Command(each, self.name) for each in fields["commands"]]

    @property
    def usage(self) -> str:
        words = [self.full_name]
        for option in sorted(self.options, key=lambda option: not option.is_positional):
            if option.is_positional:
                words.append(option.usage if option.is_required else f"[{option.usage}]")
            elif option.is_required:
                words += [option.names[0], option.value]
        return " ".join(words + ["COMMAND"] * bool(self.commands))


class Description:
    def __init__(self, programs: Path) -> None:
        fields = json_from(programs / "quantlens-cli", "--describe")
        self.version: str = fields["version"]
        self.passes: list[dict[str, Any]] = fields["passes"]
        self.checks: list[dict[str, str]] = fields["checks"]
        self.cli = Command(fields["program"])
        self.window = Command(json_from(programs / "quantlens", "--describe")["program"])
