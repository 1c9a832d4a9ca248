"""Which cluster is used: starting a local one, or joining a scheduler."""

import atexit
import logging
from contextlib import ExitStack
from functools import partial
from importlib import util
from threading import Lock
from typing import Any

from workbench import IS_BUNDLE
from workbench.cluster.work import LEAST_ROOM, LIBRARY_BYTES, Cluster, no_workers
from workbench.errors import WorkbenchError
from workbench.language import _
from workbench.task import Task
from workbench.threads import interruptible, thread_count

LOCAL = "local"

_PACKAGES = ("tree-workbench", "distributed", "numba", "numpy", "pandas", "pyarrow")
_CONNECT_SECONDS, _LEAST_MEMORY = 10, 500 * 2**20
_LOCAL_SETTINGS = {
    # By Dask's own limit, every array over 128 kB is mapped and cleared anew, which is slow.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 8 * 2**20,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2 * 2**20,
    "distributed.nanny.pre-spawn-environ.MALLOC_ARENA_MAX": 1,
    "distributed.worker.transfer.message-bytes-limit": 8 * 2**20,  # a message is copied several times
    "distributed.worker.memory.spill": 0.8,
    "distributed.worker.memory.pause": False,  # a worker with nothing left to spill would pause for ever
    "distributed.deploy.lost-worker-timeout": "10 minutes",  # a busy machine is slow to restart one
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.work-stealing": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}
_LOCAL_ENVIRONMENT = {"WORKBENCH_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}  # Arrow's own hoards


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


def adopt(cluster: Cluster) -> None:
    """Choose this as the local cluster."""
    choose(LOCAL)
    _open[LOCAL] = cluster


@atexit.register
def close() -> None:
    while _open:
        _open.popitem()[1].close()


def _connected(address: str, workers: int | None = None, memory: int | None = None) -> Cluster:
    """By default, a local cluster shares half of the memory among as many workers as cores, if it can."""
    with _lock, ExitStack() as closing:
        if address not in _open or not _open[address].is_running:
            close()
            _check_installed()
            client = _started(workers, memory, closing) if address == LOCAL else _joined(address, closing)
            _open[address] = Cluster(client, closing.pop_all())
        return _open[address]


def _check_installed() -> None:
    if util.find_spec("distributed"):
        return
    if IS_BUNDLE:
        message = _(
            "This download of Tree Workbench cannot work on large tables. Use an ordinary source on one "
            "of the files, or open a model that was trained with the Python package of Tree Workbench."
        )
        raise WorkbenchError(message)
    message = _("Large tables need Dask, which is not installed. Install it with: {command}")
    raise WorkbenchError(message.format(command='pip install "tree-workbench[cluster]"'))


def _started(workers: int | None, memory: int | None, closing: ExitStack) -> Any:
    import dask.config
    from distributed import Client, LocalCluster
    from distributed.system import MEMORY_LIMIT

    workers = workers or max(min(thread_count(), MEMORY_LIMIT // (2 * _LEAST_MEMORY)), 1)
    memory = memory or max(MEMORY_LIMIT // (2 * workers), _LEAST_MEMORY)
    # A third of what the libraries leave is for keeping records; the rest of them go to disk.
    kept = max(memory - LIBRARY_BYTES, LEAST_ROOM) / 3 / memory
    closing.enter_context(dask.config.set({**_LOCAL_SETTINGS, "distributed.worker.memory.target": kept}))
    cluster = LocalCluster(
        host="127.0.0.1",
        security=True,  # with keys of its own, so that other users of this machine cannot join
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        worker_dashboard_address=None,
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=memory,
        env=_LOCAL_ENVIRONMENT,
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
        raise no_workers()
    for package in _PACKAGES:
        _check_version(client, package)
    return client


def _check_version(client: Any, package: str) -> None:
    from importlib import metadata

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
