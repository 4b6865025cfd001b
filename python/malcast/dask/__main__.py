"""`python -m malcast.dask ADDRESS COMMAND`: four of the program's commands, on a cluster."""

import argparse
import json
import os
import sys
import warnings
from contextlib import suppress
from typing import Any

import malcast

from .._call import Call, names_flags
from .._keywords import keywords
from .._native import Model, printable
from .._result import FORMATS, Result

COMMANDS = {
    "grams": "list the best n-grams",
    "features": "write the samples' features as ARFF, LIBSVM or CSV",
    "train": "learn families, and write a model",
    "classify": "name each sample's family",
}
ACTIONS = {"switch": "store_true", "value": "store", "list": "append"}
SOME_UNREADABLE, NOTHING_DONE, INTERRUPTED = 1, 2, 130


def parser() -> argparse.ArgumentParser:
    """The same commands and flags as the program has, after the scheduler's address."""
    top = argparse.ArgumentParser(
        "python -m malcast.dask",
        description="Runs a malcast command on a Dask cluster.",
        epilog="Example: python -m malcast.dask tcp://scheduler:8786 grams /shared/samples",
    )
    top.add_argument("client", metavar="ADDRESS", help="the scheduler's address")
    commands = top.add_subparsers(dest="command", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, allow_abbrev=False)
        if name == "classify":
            command.add_argument("model", help="a model that `train` wrote")
        command.add_argument("samples", nargs="*", help="paths that the workers share, or URLs")
        if name in ("features", "train"):
            command.add_argument("-o", "--output", required=True, help="the file to write")
        if name == "train":
            command.add_argument("--force", action="store_true", help="replace any other file too")
        for keyword, about in keywords(name).items():
            choices = f" [{', '.join(about.choices)}]" if about.choices else ""
            help = about.help.replace("%", "%%") + choices
            command.add_argument(about.flag, dest=keyword, action=ACTIONS[about.kind], help=help)
        command.add_argument("--storage-options", type=json.loads, help="for fsspec, as JSON")
        command.add_argument("--format", choices=FORMATS, default="table")
        command.add_argument("--threads", type=int, help="of this process [default: one a core]")
        command.add_argument("--seed", type=int, help="of every random choice [default: 0]")
        command.add_argument("-q", "--quiet", action="store_true", help="no progress or warnings")
    return top


def run(command: str, options: dict[str, Any]) -> Result:
    """The result of a command, with its remarks."""
    if command != "train":
        result: Result = getattr(malcast, command)(**options)
        return result
    samples, client, *output = map(options.pop, ("samples", "client", "output", "force"))
    with Call("train", options, client) as call:
        return call.result(
            Model.train(call.paths(samples), tuple(output), call.native())[1], Result
        )


def main() -> int:
    """Runs the command of this process's arguments, and gives the program's exit status."""
    top = parser()
    options = vars(top.parse_args())
    if not options["samples"] and not options["files_from"]:
        top.error("name the samples")
    command, format, quiet = (options.pop(name) for name in ("command", "format", "quiet"))
    warnings.simplefilter("ignore", malcast.MalcastWarning)
    names_flags.set(True)
    try:
        result = run(command, options | {"progress": False if quiet else None})
    except (malcast.MalcastError, OSError) as error:
        remark("error", str(error))
        return NOTHING_DONE
    except KeyboardInterrupt:
        return INTERRUPTED
    show(result.render(format))
    for warning in [] if quiet else result.warnings:
        remark("warning", warning)
    for problem in result.unreadable:
        remark("unreadable", problem)
    return SOME_UNREADABLE if result.unreadable else 0


def show(text: str) -> None:
    """Writes to standard output. A reader that has gone away is no error."""
    if sys.stdout.isatty():
        text = "".join(f"{printable(line)}\n" for line in text.removesuffix("\n").split("\n"))
    with suppress(BrokenPipeError), open(os.dup(sys.stdout.fileno()), "wb") as out:
        out.write(text.encode())


def remark(kind: str, text: str) -> None:
    print(f"{kind}: {printable(text)}", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
