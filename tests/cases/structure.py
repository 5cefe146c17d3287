"""Compares MLIR modules by structure, with nothing but the standard library.

Value names, the order of ops and of functions, equal constants that stand twice, and the order of a
NodeDef's attributes make no difference. It reads one op to a line, as MLIR prints them.
"""

import hashlib
import re
from collections.abc import Iterator

VALUE = re.compile(r"%[\w.$-]+(?:#\d+)?")
RESULTS = re.compile(r"(%[\w.$-]+)(?::(\d+))? = (.*)")
FLEX_OPTION = re.compile(r'const_bytes : "0x([0-9A-F]+)"')


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while True:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return number, at


def node_def_fields(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        tag, at = read_varint(data, at)
        size, at = read_varint(data, at)
        yield tag >> 3, data[at : at + size]
        at += size


def with_sorted_node_def(option: re.Match[str]) -> str:
    """The FlexBuffer starts with the op's name and the NodeDef, each after its length."""
    data = bytes.fromhex(option[1])
    at = data[0] + 2
    if len(data) - at > 255 + 10:
        at += at % 2 + 2
        size = int.from_bytes(data[at - 2 : at], "little")
    else:
        size, at = data[at], at + 1
    fields = sorted(node_def_fields(data[at : at + size]))
    return f"{data[:at].hex()} {fields} {data[at + size :].hex()}"


def structure_of(text: str) -> set[str]:
    """A line for each function and op, in which each operand is a digest of what computes it."""
    lines: set[str] = set()
    function = ""
    names: dict[str, str] = {}
    for line in map(str.strip, text.splitlines()):
        if not line or line.startswith(("//", "}", "module")):
            continue
        if line.startswith("func.func"):
            function = line[line.index("@") : line.index("(")]
            names = {name: f"arg{index}" for index, name in enumerate(VALUE.findall(line))}
        defined = RESULTS.match(line)
        op = VALUE.sub(lambda value: names[value[0]], defined[3] if defined else line)  # noqa: B023
        op = FLEX_OPTION.sub(with_sorted_node_def, op)
        digest = hashlib.sha1(op.encode()).hexdigest()[:8]
        if defined:
            names[defined[1]] = digest
            for index in range(int(defined[2] or 0)):
                names[f"{defined[1]}#{index}"] = f"{digest}#{index}"
        lines.add(f"{function} {digest} = {op}")
    return lines
