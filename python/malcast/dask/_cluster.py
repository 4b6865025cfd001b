"""The steps of a call as Dask graphs. The native driver decides the steps, and merges results."""

import math
import uuid
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from operator import getitem
from queue import Empty, SimpleQueue
from typing import Any

import dask
from distributed import Client

from .. import _native
from .._remote import Remote
from ..errors import ClusterError
from . import _tasks

# Each batch's number of samples, and the batch.
Batches = Sequence[tuple[int, bytes]]
# How many more samples are done, and a result if one has come.
Report = tuple[int, bytes | None]

# Several batches a thread let those that finish early take over the rest.
BATCHES_PER_THREAD = 3
BATCH_SIZE = "1GiB"
# The kernel has so many partitions to share out.
MOST_SHARES = 256
# So many batches' counts, in all, are merged by one task.
FAN_IN = 8
RETRIES = 2
HEARTBEAT_SECONDS = 0.2
WORKER_PATIENCE = "120s"


class Cluster:
    """The workers of one call, as the native driver sees them."""

    def __init__(self, client: Client, remotes: list[Remote]) -> None:
        self._client = client
        self._setting = _tasks.Setting(uuid.uuid4().hex, _native.VERSION, remotes)
        # The address of a worker, for each of its threads.
        self._places = [worker for worker, count in client.nthreads().items() for _ in range(count)]
        self._threads = max(1, len(self._places))
        self._steps = 0
        self._batch_bytes = dask.utils.parse_bytes(_configured("batch-size", BATCH_SIZE))

    def batches(self, size: int) -> int:
        """Into how many batches to cut samples of so many bytes."""
        rounds = math.ceil(size / self._batch_bytes / self._threads)
        return self._threads * max(rounds, BATCHES_PER_THREAD)

    def each(self, step: bytes, batches: Batches) -> Iterator[Report]:
        """The result of each batch, as it comes."""
        mapped = self._map(_stored(step), batches, shares=1)
        results = [dask.delayed(getitem)(parts, 0) for parts in mapped]
        return self._follow(results, [samples for samples, _ in batches])

    def count(self, step: bytes, batches: Batches) -> Iterator[Report]:
        """The best grams of each share of the gram space, whose counts merge in a tree."""
        shares = min(max(self._threads, len(batches) // FAN_IN), MOST_SHARES)
        stored = _stored(step)
        mapped = self._map(stored, batches, shares)
        best = [self._sum(stored, [parts[share] for parts in mapped]) for share in range(shares)]
        # Waiting for the counts themselves would keep them all in memory.
        signs = [dask.delayed(len)(parts) for parts in mapped]
        return self._follow(signs + best, [samples for samples, _ in batches] + [0] * shares)

    def release(self) -> None:
        """Frees what the workers have kept for this call, as far as they can be reached."""
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(_tasks.forget, self._setting.call, on_error="ignore")

    def _map(self, step: Any, batches: Batches, shares: int) -> list[Any]:
        """A batch goes to the same worker in every step, since that has its samples parsed."""
        task, mapped = dask.delayed(_tasks.map_batch), []
        self._steps += 1
        for place, (_, batch) in enumerate(batches):
            worker = self._places[place * len(self._places) // len(batches) :][:1]
            with dask.annotate(workers=worker, allow_other_workers=True):
                mapped.append(task(self._setting, self._steps, step, batch, shares))
        return mapped

    def _sum(self, step: Any, parts: list[Any]) -> Any:
        task = dask.delayed(_tasks.merge)
        while len(parts) > FAN_IN:
            groups = (parts[start : start + FAN_IN] for start in range(0, len(parts), FAN_IN))
            parts = [task(self._setting, step, group, False) for group in groups]
        return task(self._setting, step, parts, True)

    def _follow(self, outputs: list[Any], samples: list[int]) -> Iterator[Report]:
        """Reports each output as it ends, and nothing new at every heartbeat in between."""
        with warnings.catch_warnings():
            # The graph holds the list of samples, which no worker could load for itself.
            warnings.filterwarnings("ignore", "Sending large graph")
            futures = self._client.compute(outputs, optimize_graph=False, retries=RETRIES)
        waiting = dict(zip(futures, samples, strict=True))
        ended: SimpleQueue[Any] = SimpleQueue()
        for future in futures:
            future.add_done_callback(ended.put)
        try:
            while waiting:
                try:
                    future = ended.get(timeout=HEARTBEAT_SECONDS)
                except Empty:
                    yield 0, None
                    continue
                result = future.result()
                yield waiting.pop(future), result if isinstance(result, bytes) else None
                future.release()
        finally:
            if waiting and self._client.status == "running":
                self._client.cancel(list(waiting))


@contextmanager
def connect(client: object, remotes: list[Remote]) -> Iterator[Cluster]:
    """The cluster behind a client or a scheduler's address, once it has a worker."""
    with ExitStack() as stack:
        try:
            if isinstance(client, str):
                client = stack.enter_context(Client(client, set_as_default=False))
            if not isinstance(client, Client):
                raise TypeError(f"client is a Client or an address, not a {type(client).__name__}")
            client.wait_for_workers(1, timeout=_configured("worker-patience", WORKER_PATIENCE))
            cluster = Cluster(client, remotes)
        except (OSError, ValueError) as error:
            raise ClusterError(f"cannot use the cluster: {error}") from error
        stack.callback(cluster.release)
        yield cluster


def _configured(name: str, default: str) -> Any:
    return dask.config.get(f"malcast.{name}", default)


def _stored(step: bytes) -> Any:
    """The step as a task of its own: sent once, and made again if its worker is lost."""
    return dask.delayed(bytes)(step)
