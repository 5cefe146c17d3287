"""The man pages, in roff."""

from description import Command, Description

PROGRAMS = ("quantlens", "quantlens-cli", "quantlens-opt")


def roff(text: str) -> str:
    """A line of text, even if it starts with a dot."""
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-") + "\n"


def item(term: str, text: str) -> str:
    return f".TP\n.B\n{roff(term)}{roff(text)}"


def options_of(command: Command) -> str:
    return "".join(item(option.usage, option.meaning) for option in command.options)


def page(described: Description, name: str, summary: str, sections: dict[str, str]) -> str:
    others = ", ".join(f"{other}(1)" for other in PROGRAMS if other != name)
    manual = "The manual is in share/doc/quantlens/docs under the prefix, such as /usr."
    body = sections | {"SEE ALSO": f"{roff(others)}.PP\n{roff(manual)}"}
    return (
        f'.TH {name.upper()} 1 "" "QuantLens {described.version}"\n'
        f".SH NAME\n{name} \\- {summary.removeprefix('QuantLens: ').rstrip('.')}\n"
    ) + "".join(f".SH {title}\n{text}" for title, text in body.items())


def program_page(described: Description, program: Command) -> str:
    commands = program.commands
    sections = {
        "SYNOPSIS": ".br\n".join(roff(f"{each.usage} [OPTIONS]") for each in commands or [program]),
        "DESCRIPTION": roff(program.details or program.summary),
        "OPTIONS": options_of(program),
    }
    if commands:
        sections["COMMANDS"] = "".join(
            f".SS {each.name}\n{roff(f'{each.summary}. {each.details}')}{options_of(each)}"
            for each in commands
        )
    return page(described, program.name, program.summary, sections)


def opt_page(described: Description) -> str:
    passes = ""
    for each in described.passes:
        passes += item(each["name"], each["summary"])
        if each["options"]:
            options = "".join(item(option["name"], option["summary"]) for option in each["options"])
            passes += f".RS\n{options}.RE\n"
    sections = {
        "SYNOPSIS": roff("quantlens-opt IN.mlir --pass-pipeline='builtin.module(...)' [-o OUT]"),
        "DESCRIPTION": roff(
            "MLIR's standard driver with the dialects and passes of QuantLens. "
            "--help lists the driver's own options."
        ),
        "PASSES": passes,
    }
    return page(described, "quantlens-opt", "Runs QuantLens's passes on MLIR text", sections)


def pages(described: Description) -> dict[str, str]:
    programs = (described.window, described.cli)
    return {each.name: program_page(described, each) for each in programs} | {
        "quantlens-opt": opt_page(described)
    }
