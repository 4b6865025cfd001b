"""A service for Karton, the pipeline behind MWDB, that tags samples with their family."""

import argparse
import hashlib
import re
from typing import Any

from karton.core import Config, Karton, Task
from karton.core.backend import KartonBackend

from . import InputError, MalcastError, UsageError, __version__, load

SECTION = "malcast"


class MalcastKarton(Karton):
    """Tags each sample that malcast can name with its family, and comments with the evidence."""

    identity = "karton.malcast"
    version = __version__
    # An archive's members arrive as tasks of their own, from karton-archive-extractor.
    filters = [{"type": "sample", "stage": "recognized", "kind": "!archive"}]  # noqa: RUF012

    def __init__(
        self,
        config: Config | None = None,
        identity: str | None = None,
        backend: KartonBackend | None = None,
    ) -> None:
        config = config or Config()
        path, precision = config.get(SECTION, "model"), config.get(SECTION, "precision")
        if not path:
            raise UsageError(f"name a model with --model, or with `model` under [{SECTION}]")
        self.model = load(path)
        if any(view["view"] == "table" for view in self.model.inspect().data["views"]):
            raise UsageError(f"{path}: this model was trained on a table; name a model of files")
        try:
            self.precision = None if precision is None else float(precision)
        except ValueError:
            raise UsageError(f"the precision is {precision!r}; give a share such as 0.95") from None
        # A precision that does not fit the model fails here, and not in every task.
        self._verdict(b"")
        super().__init__(config=config, identity=identity, backend=backend)

    def process(self, task: Task) -> None:
        """Sends a named sample on to karton-mwdb-reporter, and drops any other."""
        sample = task.get_resource("sample")
        verdict = self._verdict(sample.content)
        if isinstance(verdict, str):
            self.log.info("No tag for %s: %r", sample.sha256, verdict)
            return
        tag = _tag(verdict["family"])
        self.log.info("Tagging %s as %s", sample.sha256, tag)
        payload = {"sample": sample, "tags": [tag], "comments": [_comment(verdict)]}
        self.send_task(Task({"type": "sample", "stage": "analyzed"}, payload=payload))

    def _verdict(self, content: bytes) -> dict[str, Any] | str:
        """The verdict that names these very bytes, or else why there is none."""
        try:
            # The submitter chose the name, and an extension could change how the bytes are read.
            result = self.model.classify(
                {"sample": content}, explain=True, precision=self.precision, progress=False
            )
        except InputError as error:
            return str(error)
        sha256 = hashlib.sha256(content).hexdigest()
        verdict: dict[str, Any] | None = next(
            (verdict for verdict in result.data if verdict["sha256"] == sha256), None
        )
        if verdict is None:
            return "an archive, whose members are samples of their own"
        family: str = verdict["family"]
        return family if family in ("unknown", "benign") else verdict

    @classmethod
    def args_parser(cls) -> argparse.ArgumentParser:
        """Karton's flags, and those of the section [malcast]."""
        parser = super().args_parser()
        parser.add_argument("--model", help="A model that `malcast train` wrote")
        parser.add_argument("--precision", help="The share of names that has to be right")
        return parser

    @classmethod
    def config_from_args(cls, config: Config, args: argparse.Namespace) -> None:
        """Lets the flags overrule the configuration."""
        super().config_from_args(config, args)
        config.load_from_dict({SECTION: {"model": args.model, "precision": args.precision}})


def _tag(family: str) -> str:
    """MWDB keeps tags in lower case, and its queries give a meaning to most punctuation."""
    return "malcast:" + re.sub(r"[^\w.+#-]+", "_", family.lower())


def _comment(verdict: dict[str, Any]) -> str:
    lines = [
        f"malcast: {verdict['family']}, with a probability of {verdict['probability']:.3f}"
        f" among the families of the model {verdict['model']}",
        *map(_evidence, verdict["evidence"]),
    ]
    return "\n".join(map(_printable, lines))


def _evidence(piece: dict[str, Any]) -> str:
    line = f"- {piece['text']}"
    if piece["offset"] is not None:
        is_token = piece["view"] in ("opcodes", "calls")
        line += f" at token {piece['offset']}" if is_token else f" at {piece['offset']:#x}"
        line += f" of {piece['part']}" if piece["part"] else ""
    if holders := piece["holders"]:
        line += f" ({holders['samples']} of {holders['of']} samples, no other family)"
    return line


def _printable(text: str) -> str:
    """A sample's strings may hold what would start a new line, or what PostgreSQL refuses."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def main() -> None:
    """Runs the service until it is stopped."""
    try:
        service = MalcastKarton.karton_from_args()
    except (MalcastError, OSError) as error:
        MalcastKarton.args_parser().error(str(error))
    service.loop()


if __name__ == "__main__":
    main()
