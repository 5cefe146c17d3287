"""Writes the reference from what the programs say of themselves.

usage: reference share BIN_DIR SHARE_DIR       man pages and shell completion
       reference manual BIN_DIR LLVM_BIN_DIR   the marked parts of docs/*.md
"""

import sys
from pathlib import Path

import completion
import man
import manual
from description import Description


def write_share(described: Description, share: Path) -> None:
    files = {f"man/man1/{name}.1": page for name, page in man.pages(described).items()}
    for program in (described.window, described.cli):
        files[f"bash-completion/completions/{program.name}"] = completion.for_bash(program)
        files[f"zsh/vendor-completions/_{program.name}"] = completion.for_zsh(program)
    for name, text in files.items():
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        (share / name).write_text(text, encoding="utf-8")


match sys.argv[1:]:
    case ["share", programs, share]:
        write_share(Description(Path(programs)), Path(share))
    case ["manual", programs, llvm]:
        for page, text in manual.stale_pages(Description(Path(programs)), Path(llvm)).items():
            page.write_text(text, encoding="utf-8")
            print(f"Wrote {page}")
    case _:
        sys.exit(__doc__)
