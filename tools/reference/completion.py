"""Completion scripts for bash and zsh."""

import re
import shlex

from description import Command, Option


def bash_function(command: Command, name: str) -> str:
    options = [option for option in command.options if not option.is_positional]
    cases = ""
    for option in options:
        if option.needs_value and not option.takes_file:
            offer = f'COMPREPLY=($(compgen -W "{" ".join(option.choices)}" -- "$2"))'
            cases += f"  {'|'.join(option.names)}) compopt +o default; {offer}; return ;;\n"
    words = [name for option in options for name in option.names]
    words += [each.name for each in command.commands]
    offer = f'COMPREPLY=($(compgen -W "{" ".join(words)}" -- "$2"))'
    # With no reply, `-o default` offers files.
    last = offer if command.commands else f"[[ $2 != -* ]] || {offer}"
    return f"{name}() {{\n  case $3 in\n{cases}  esac\n  {last}\n}}\n"


def for_bash(program: Command) -> str:
    name = f"_{program.name}"
    script = "".join(bash_function(each, f"{name}_{each.name}") for each in program.commands)
    script += bash_function(program, f"{name}_")
    script += f"""{name}() {{
  local own={name}_${{COMP_WORDS[1]}}
  ((COMP_CWORD > 1)) && declare -F "$own" >/dev/null || own={name}_
  "$own" "$@"
}}
"""
    return script + f"complete -o default -F {name} {program.name}\n"


def zsh_escaped(text: str) -> str:
    return re.sub(r"([\[\]:\\])", r"\\\1", text)


def zsh_specifications(option: Option) -> list[str]:
    action = "_files" if option.takes_file else " "
    if option.choices:
        action = f"({' '.join(option.choices)})"
    if option.is_positional:
        return [f"{':' if option.is_required else '::'}{option.names[0]}:{action}"]
    value = f"{':' if option.needs_value else '::'}{zsh_escaped(option.value)}:{action}"
    summary = zsh_escaped(option.summary)
    return [f"*{name}[{summary}]{value if option.type else ''}" for name in option.names]


def zsh_arguments(command: Command, *more: str) -> str:
    specifications = [each for option in command.options for each in zsh_specifications(option)]
    return " \\\n    ".join(["_arguments", *map(shlex.quote, [*specifications, *more])])


def for_zsh(program: Command) -> str:
    head = f"#compdef {program.name}\n"
    if not program.commands:
        return f"{head}{zsh_arguments(program)}\n"
    names = " ".join(f'{each.name}\\:"{each.summary}"' for each in program.commands)
    cases = "".join(f"{each.name}) {zsh_arguments(each)} ;;\n" for each in program.commands)
    return f"""{head}if ((CURRENT == 2)); then
  {zsh_arguments(program, f":command:(({names}))")}
  return
fi
shift words
((CURRENT--))
case $words[1] in
{cases}esac
"""
