"""Writes `malcast/_options.py` from the Rust options, as the installed package has them."""

import textwrap
from pathlib import Path

import malcast
from malcast._keywords import COMMON, described, keywords

TARGET = Path(__file__).parent / "malcast" / "_options.py"
HEAD = '''"""Each function's keywords and their types. `python/write_options.py` writes this."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, Literal, TypedDict

from ._types import Frame, StrPath, Watcher
'''


def source() -> str:
    """The module, with a class for each function that has keywords."""
    functions = (name for name in malcast.__all__ if name.islower())
    commands = [name for name in functions if hasattr(getattr(malcast, name), "__signature__")]
    classes = [_class("Common(TypedDict, total=False)", commands[0], list(COMMON))]
    for name in commands:
        classes.append(_class(f"{name.title()}(Common, total=False)", name, list(keywords(name))))
    return "\n\n".join([HEAD, *classes])


def _class(head: str, command: str, names: list[str]) -> str:
    lines = [f"class {head}:"]
    for name in names:
        lines.append(f"    {name}: {(keywords(command) | COMMON)[name].annotation(name)}")
        help = f'"""{described(command, name)}."""'
        lines += textwrap.wrap(help, 100, initial_indent="    ", subsequent_indent="    ")
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    TARGET.write_text(source(), "utf-8")
