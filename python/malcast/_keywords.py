"""A function's keywords are its command's flags, so that both have one definition."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import cache
from keyword import iskeyword
from typing import Any, NamedTuple, TypeVar

from . import _native

Function = TypeVar("Function", bound=Callable[..., Any])

# The keywords that name a table, and so take a frame too.
TABLES = ("labels", "test_labels", "factors", "severities", "holidays")
# The keywords that name samples, or a table of their features.
SAMPLES = ("add", "test")
TYPES = {"path": "StrPath", "date": "str | date", "size": "str | int"}

# A flag, also as the parser quotes it (`'--folds <N>'`), and the word after it.
FLAG = re.compile(
    r"(?<![^\s(\[<|])['`]?(?P<flag>--[a-z][a-z-]*|-[a-z])(?![\w/-]|\.\w)"
    r"(?: <[^>]*>)?(?:\.{3})?['`]?"
    r"(?P<value> [a-z][a-z0-9-]*\b)?"
)
# Flags that are arguments of only some functions.
ARGUMENTS = ("output", "force")


class Keyword(NamedTuple):
    """A keyword's flag; whether that is a `switch`, a `value` or a `list`; and what it takes."""

    flag: str
    kind: str
    value: str
    choices: list[str]
    help: str

    def annotation(self, name: str) -> str:
        """Its type, as source code."""
        choices = ", ".join(f'"{choice}"' for choice in self.choices)
        one = f"Literal[{choices}]" if choices else TYPES.get(self.value, self.value)
        many = f"{one} | Iterable[{one}]" if self.kind == "list" else one
        if name in TABLES + SAMPLES:
            many += " | Frame | Mapping[Any, object]" if name.endswith("labels") else " | Frame"
        return f"{many} | None"


# What every function takes, and `Call` handles itself.
COMMON = {
    "seed": Keyword("--seed", "value", "int", [], "The seed of every random choice [default: 0]"),
    "threads": Keyword("--threads", "value", "int", [], "How many threads [default: one a core]"),
    "progress": Keyword(
        "", "value", "bool | Watcher", [], "Whether to draw a progress line, or a function to call"
    ),
    "storage_options": Keyword("", "value", "Mapping[str, Any]", [], "For fsspec, to open URLs"),
}


def keyword_of(flag: str) -> str:
    """`--as` is `read_as`, since Python reserves the word."""
    name = flag.lstrip("-").replace("-", "_")
    return f"read_{name}" if iskeyword(name) else name


@cache
def keywords(command: str) -> dict[str, Keyword]:
    """The keywords that are a command's own, by name."""
    return {keyword_of(flag[0]): Keyword(*flag) for flag in _native.flags_of(command)}


def words(command: str, options: Mapping[str, Any]) -> list[str]:
    """The options as the program's parser reads them. `None` leaves an option at its default."""
    typed = []
    for name, value in options.items():
        keyword = keywords(command).get(name)
        if keyword is None:
            raise TypeError(_unknown(command, name))
        if value is None:
            continue
        if keyword.kind == "switch":
            if value not in (True, False):
                raise TypeError(f"{name} is True or False, not {value!r}")
            typed += [keyword.flag] * bool(value)
        elif keyword.value == "path" and not isinstance(value, str | os.PathLike | Iterable):
            raise TypeError(f"{name} is a path, not a {type(value).__name__}")
        elif keyword.kind == "list" or _is_single(value):
            typed += [f"{keyword.flag}={text}" for text in _texts(value)]
        else:
            raise TypeError(f"{name} takes one value, not a {type(value).__name__}")
    return typed


def documented(command: str) -> Callable[[Function], Function]:
    """Puts a command's keywords in a function's docstring and signature."""

    def extend(function: Function) -> Function:
        signature, every = inspect.signature(function), keywords(command) | COMMON
        *parameters, _options = signature.parameters.values()
        only = inspect.Parameter.KEYWORD_ONLY
        for name, keyword in every.items():
            annotation = keyword.annotation(name)
            parameters.append(inspect.Parameter(name, only, default=None, annotation=annotation))
        vars(function)["__signature__"] = signature.replace(parameters=parameters)
        lines = [f"        {name}: {described(command, name)}\n" for name in every]
        function.__doc__ = f"{function.__doc__}\n\n    Keywords:\n{''.join(lines)}"
        return function

    return extend


def described(command: str, name: str) -> str:
    """A keyword's help, in Python's terms."""
    help = (keywords(command) | COMMON)[name].help
    help = help.replace("; may be repeated", "; may be a list").replace(", with commas between", "")
    return in_keywords(command, help)


def in_keywords(command: str, message: str) -> str:
    """A message of the program, with the keyword in place of each flag."""

    def replace(match: re.Match[str]) -> str:
        name, value = keyword_of(match["flag"]), match["value"] or ""
        keyword = (keywords(command) | COMMON).get(name)
        if keyword is None:
            return f"`{name}`{value}" if name in ARGUMENTS else match[0]
        return f'{name}="{value[1:]}"' if value[1:] in keyword.choices else f"`{name}`{value}"

    return FLAG.sub(replace, message)


def _is_single(value: object) -> bool:
    return isinstance(value, str | bytes) or not isinstance(value, Iterable)


def _texts(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{key}={text}" for key, some in value.items() for text in _texts(some)]
    if not _is_single(value):
        return [text for one in value for text in _texts(one)]
    if isinstance(value, bytes | os.PathLike):
        return [os.fsdecode(value)]
    return [str(value.date() if isinstance(value, datetime) else value)]


def _unknown(command: str, name: str) -> str:
    from difflib import get_close_matches

    known = [*keywords(command), *COMMON]
    close = get_close_matches(name, known, 1)
    hint = f"did you mean {close[0]!r}?" if close else f"it takes {', '.join(known)}"
    return f"{command}() got an unexpected keyword argument {name!r}; {hint}"
