"""The connection to a cluster, and the ways of running work on it. The only code that knows Dask."""

import atexit
import logging
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import metadata, util
from threading import Lock
from typing import Any, TypeVar

from workbench.errors import WorkbenchError
from workbench.induction.threads import interruptible, thread_count
from workbench.language import _
from workbench.task import Task

T = TypeVar("T")
Batch = TypeVar("Batch")
Sources = Sequence[Any]
"""One for each partition: plain values, or what `Cluster.keep` gave."""

LOCAL = "local"

_PACKAGES = ("tree-workbench", "distributed", "numba", "numpy", "pandas", "pyarrow")
_CONNECT_SECONDS, _SECONDS_WITHOUT_WORKERS, _POLL_SECONDS = 10, 60, 0.05
_LIBRARY_BYTES, _LEAST_ROOM, _USUAL_MEMORY = 300 * 2**20, 32 * 2**20, 4 * 2**30
_MERGED_AT_ONCE, _BATCHES_PER_THREAD = 4, 16
_LOCAL_SETTINGS = {
    # Spill early, since the libraries take a good part of a small worker, and never pause for ever.
    "distributed.worker.memory.target": 0.2,
    "distributed.worker.memory.spill": 0.7,
    "distributed.worker.memory.pause": False,
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.work-stealing": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


class Cluster:
    """Dask schedules, moves and retries everything. Work must be picklable, and may be done twice."""

    def __init__(self, client: Any, closing: ExitStack) -> None:
        self.client, self._closing = client, closing
        workers = client.scheduler_info(n_workers=-1)["workers"].values()
        self.threads: int = sum(worker["nthreads"] for worker in workers)
        self.room: int = min(
            max(
                ((worker["memory_limit"] or _USUAL_MEMORY) - _LIBRARY_BYTES) // (2 * worker["nthreads"]),
                _LEAST_ROOM,
            )
            for worker in workers
        )
        """The bytes that one piece of work may take."""
        self.passes = 0
        """How many times work has gone over all partitions."""

    def close(self) -> None:
        self._closing.close()

    def keep(self, work: Callable[[Any], Any], sources: Sources) -> Sources:
        """The results stay on the workers, in memory or on their disks, for as long as they are held."""
        with self._explained():
            kept: Sources = self.client.map(_call, [self._shared(work)] * len(sources), sources, pure=False)
        return kept

    def summed(
        self, work: Callable[[Any], T], merge: Callable[[Sequence[T]], T], sources: Sources, task: Task
    ) -> T:
        """One pass. Workers merge the results a few at a time, always in the order of the partitions."""
        self.passes += 1
        with self._explained():
            level, watched = list(self.keep(work, sources)), deque[Any]()
            while len(level) > 1 or not watched:
                groups = [level[at : at + _MERGED_AT_ONCE] for at in range(0, len(level), _MERGED_AT_ONCE)]
                level = self.client.map(merge, groups, pure=False, priority=1)
                watched += level
                del groups
            # Only what is still awaited is held, so that workers can drop the rest.
            count = len(watched)
            while watched:
                self._wait(watched.popleft(), task, 1 - (len(watched) + 1) / count)
            result: T = level[0].result()
        return result

    def each(self, work: Callable[[Any], T], sources: Sources, task: Task) -> Iterator[T]:
        """The result for each partition in turn. Few are made ahead of their use."""
        self.passes += 1
        with self._explained():
            shared, ahead = self._shared(work), deque[Any]()
            for done in range(len(sources)):
                for source in sources[done + len(ahead) : done + self.threads + 1]:
                    ahead.append(self.client.submit(_call, shared, source, pure=False))
                self._wait(ahead[0], task, done / len(sources))
                yield ahead.popleft().result()

    def regrouped(
        self,
        extract: Callable[[Batch, Any], Any],
        finish: Callable[[Batch, Sequence[Any]], T],
        batches: Sequence[Batch],
        sources: Sources,
        task: Task,
    ) -> Iterator[T]:
        """For each batch, bring what it extracts from every partition to one worker, and finish it there."""
        wave = _BATCHES_PER_THREAD * self.threads
        with self._explained():
            for first in range(0, len(batches), wave):
                self.passes += 1
                taken = batches[first : first + wave]
                extracts = [self._shared(partial(extract, batch)) for batch in taken]
                # Partition by partition, so that each is loaded once.
                pieces = [
                    self.client.map(_call, extracts, [each] * len(taken), pure=False) for each in sources
                ]
                results = [
                    self.client.submit(partial(finish, batch), [row[at] for row in pieces], pure=False)
                    for at, batch in enumerate(taken)
                ]
                del pieces
                for done, result in enumerate(results, first):
                    self._wait(result, task, done / len(batches))
                    yield result.result()

    def _shared(self, work: Callable[..., Any]) -> Any:
        """Sent once. Unlike scattered data, it can be had again when its worker dies."""
        return self.client.submit(partial(_same, work), pure=False)

    def _wait(self, future: Any, task: Task, done: float) -> None:
        checked = staffed = time.monotonic()
        task.report(done)
        while not future.done():
            with suppress(TimeoutError):
                future.exception(_POLL_SECONDS)
            task.check()
            if (now := time.monotonic()) > checked + 1:
                checked, staffed = now, now if self.client.nthreads() else staffed
            if now > staffed + _SECONDS_WITHOUT_WORKERS:
                raise _no_workers()
        if future.status != "finished":
            future.result()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError

        try:
            yield
        except KilledWorker as error:
            message = _(
                "Workers died again and again on one piece of work, most likely for lack of memory. "
                "Give them more, or write the files in smaller row groups."
            )
            raise WorkbenchError(message) from error
        except (CancelledError, ClosedClientError, CommClosedError) as error:
            raise WorkbenchError(
                _("The connection to the cluster was lost. Check its scheduler, and run again.")
            ) from error


_lock = Lock()
_address = LOCAL
_open: dict[str, Cluster] = {}


def choose(address: str) -> None:
    """Where large tables are worked on from now on. Nothing connects until one is run."""
    global _address
    _address = address.strip() or LOCAL


def current(task: Task) -> Cluster:
    return interruptible(partial(_connected, _address), task)


def start_local(workers: int, memory: int) -> Cluster:
    """Choose a local cluster of this size, and start it now. `memory` is each worker's, in bytes."""
    close()
    choose(LOCAL)
    return _connected(LOCAL, workers, memory)


@atexit.register
def close() -> None:
    while _open:
        _open.popitem()[1].close()


def _connected(address: str, workers: int | None = None, memory: int | None = None) -> Cluster:
    """By default a local cluster has a worker for each core, and they share half of the machine's memory."""
    if not util.find_spec("distributed"):
        message = _("Large tables need Dask, which is not installed. Install it with: {command}")
        raise WorkbenchError(message.format(command='pip install "tree-workbench[cluster]"'))
    with _lock, ExitStack() as closing:
        if address not in _open or _open[address].client.status != "running":
            close()
            if address == LOCAL:
                client = _started(workers or thread_count(), memory, closing)
            else:
                client = _joined(address, closing)
            _open[address] = Cluster(client, closing.pop_all())
        return _open[address]


def _started(workers: int, memory: int | None, closing: ExitStack) -> Any:
    import dask.config
    from distributed import Client, LocalCluster
    from distributed.system import MEMORY_LIMIT

    closing.enter_context(dask.config.set(_LOCAL_SETTINGS))
    cluster = LocalCluster(
        host="127.0.0.1",
        security=True,  # with keys of its own, so that other users of this machine cannot join
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        worker_dashboard_address=None,
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=memory or MEMORY_LIMIT // (2 * workers),
        silence_logs=logging.CRITICAL,
    )
    return closing.enter_context(Client(closing.enter_context(cluster), set_as_default=False))


def _joined(address: str, closing: ExitStack) -> Any:
    import warnings

    from distributed import Client
    from distributed.versions import VersionMismatchWarning

    warnings.simplefilter("ignore", VersionMismatchWarning)  # what matters is refused below
    try:
        client = closing.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        message = _(
            "Cannot reach a scheduler at “{address}”. Check that it runs, "
            "and give its address as tcp://host:8786, or choose “local”."
        )
        raise WorkbenchError(message.format(address=address)) from error
    if not client.nthreads():
        raise _no_workers()
    for package in _PACKAGES:
        _check_version(client, package)
    return client


def _check_version(client: Any, package: str) -> None:
    here, found = metadata.version(package), client.run(metadata.version, package, on_error="return")
    try:
        found[client.scheduler.address] = client.run_on_scheduler(metadata.version, package)
    except ImportError:
        found[client.scheduler.address] = None
    for address, there in found.items():
        if there != here:
            message = _(
                "This machine has {package} {here}, but {address} has {there}. "
                "Install the same version on the scheduler and on every worker."
            )
            there = there if isinstance(there, str) else _("none")
            raise WorkbenchError(message.format(package=package, here=here, address=address, there=there))


def _no_workers() -> WorkbenchError:
    return WorkbenchError(_("The cluster has no workers. Start some, and run again."))


def _call(work: Callable[[Any], T], source: Any) -> T:
    return work(source)


def _same(value: T) -> T:
    return value


def packed(sizes: Sequence[int], room: int) -> list[range]:
    """Runs of items that fit the room together; one that is too large stands alone."""
    runs, first, used = [], 0, 0
    for at, size in enumerate(sizes):
        if used + size > room and at > first:
            runs.append(range(first, at))
            first, used = at, 0
        used += size
    return [*runs, range(first, len(sizes))] if sizes else []
