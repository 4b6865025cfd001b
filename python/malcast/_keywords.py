"""Keywords become the program's flags, so that both have one definition."""

import os
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import cache
from keyword import iskeyword
from typing import Any, NamedTuple, TypeVar

from . import _native

Function = TypeVar("Function", bound=Callable[..., Any])


class Flag(NamedTuple):
    """A flag as it is typed; whether it is a `switch`, a `value` or a `list`; and its help."""

    typed: str
    kind: str
    help: str


@cache
def flags(command: str) -> dict[str, Flag]:
    """A command's flags by keyword. `--as` is `read_as`, since Python reserves the word."""
    named = ((flag[0].lstrip("-").replace("-", "_"), flag) for flag in _native.flags_of(command))
    return {f"read_{name}" if iskeyword(name) else name: Flag(*flag) for name, flag in named}


def words(command: str, options: Mapping[str, Any]) -> list[str]:
    """The options as they would be typed. `None` leaves an option at its default."""
    typed = []
    for name, value in options.items():
        flag = flags(command).get(name)
        if flag is None:
            raise TypeError(_unknown(command, name))
        if value is None:
            continue
        if flag.kind == "switch":
            if value not in (True, False):
                raise TypeError(f"{name} is True or False, not {value!r}")
            typed += [flag.typed] * bool(value)
        elif isinstance(value, str | bytes) or not isinstance(value, Iterable):
            typed.append(f"{flag.typed}={_text(value)}")
        elif flag.kind == "list" and isinstance(value, Mapping):
            typed += [f"{flag.typed}={key}={_text(one)}" for key, one in value.items()]
        elif flag.kind == "list":
            typed += [f"{flag.typed}={_text(one)}" for one in value]
        else:
            raise TypeError(f"{name} takes one value, not a {type(value).__name__}")
    return typed


def documented(command: str) -> Callable[[Function], Function]:
    """Lists a command's keywords at the end of a function's docstring."""

    def extend(function: Function) -> Function:
        lines = [f"        {name}: {flag.help}\n" for name, flag in flags(command).items()]
        function.__doc__ = f"{function.__doc__}\n\n    Keywords:\n{''.join(lines)}"
        return function

    return extend


def _text(value: object) -> str:
    if isinstance(value, bytes | os.PathLike):
        return os.fsdecode(value)
    return str(value.date() if isinstance(value, datetime) else value)


def _unknown(command: str, name: str) -> str:
    from difflib import get_close_matches

    known = [*flags(command), "seed", "threads", "progress"]
    close = get_close_matches(name, known, 1)
    hint = f"did you mean {close[0]!r}?" if close else f"it takes {', '.join(known)}"
    return f"{command}() got an unexpected keyword argument {name!r}; {hint}"
