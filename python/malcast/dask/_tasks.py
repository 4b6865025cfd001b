"""What the workers run. A task's result depends on its arguments alone, so it can be run again."""

from typing import NamedTuple

from .. import _native
from .._remote import Remote
from ..errors import ClusterError

# A worker keeps parsed samples for so many calls at once.
MOST_CALLS = 2

_workers: dict[str, _native.Worker] = {}


class Setting(NamedTuple):
    """What all the tasks of one call share."""

    call: str
    version: str
    remotes: list[Remote]


def map_batch(setting: Setting, number: int, step: bytes, batch: bytes, shares: int) -> list[bytes]:
    """Does the call's step of this number for a batch, and gives the result in so many shares."""
    _check_version(setting)
    worker = _workers.setdefault(setting.call, _native.Worker())
    for call in list(_workers)[:-MOST_CALLS]:
        forget(call)
    mounts = [remote.mount() for remote in setting.remotes]
    try:
        return worker.map(number, step, batch, shares)
    finally:
        mounts.clear()


def merge(setting: Setting, step: bytes, parts: list[bytes], last: bool) -> bytes:
    """Adds up counts of one share. Of the last sum, only the best grams are left."""
    _check_version(setting)
    return _native.Worker.merge(step, parts, last)


def forget(call: str) -> None:
    """Frees the samples that were kept for a call."""
    _workers.pop(call, None)


def _check_version(setting: Setting) -> None:
    if setting.version != _native.VERSION:
        raise ClusterError(
            f"a worker has malcast {_native.VERSION}, and the driver {setting.version}; "
            "install the same version everywhere"
        )
