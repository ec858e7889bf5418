"""Spreads work over this machine's cores or a Dask cluster, keeping its order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from typing import TypeVar

from pgdsl.errors import InputError
from pgdsl.io.extras import import_extra

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_TASKS_AHEAD_PER_WORKER = 4


def available_cores() -> int:
    """Return how many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_in_order(
    function: Callable[[Shared, Task], Outcome],
    shared: Shared,
    tasks: Iterable[Task],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    processes: bool = False,
) -> Iterator[Outcome]:
    """Yield ``function(shared, task)`` for each task, in the order of *tasks*.

    Only a few tasks are read ahead, so memory does not grow with their number. The work runs on
    *jobs* threads (kernels release the GIL) or *processes*, or on the Dask cluster at the address
    *scheduler*, where *shared* is sent once. Unless on threads, everything must pickle.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    jobs = jobs or available_cores()
    if jobs == 1 and scheduler is None:
        yield from (function(shared, task) for task in tasks)
        return
    if scheduler:
        pool = _cluster(function, shared, scheduler)
    else:
        pool = _local(function, shared, jobs, processes=processes)
    with pool as (submit, worker_count):
        pending: deque[Future[Outcome]] = deque()
        for task in tasks:
            pending.append(submit(task))
            if len(pending) >= _TASKS_AHEAD_PER_WORKER * worker_count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def _local(
    function: Callable[[Shared, Task], Outcome], shared: Shared, jobs: int, *, processes: bool
) -> Iterator[tuple[Callable[[Task], Future[Outcome]], int]]:
    # Unlike multiprocessing, loky does not run the user's script again in each process.
    executor = (import_module("loky").ProcessPoolExecutor if processes else ThreadPoolExecutor)(
        jobs
    )
    try:
        yield lambda task: executor.submit(function, shared, task), jobs
    finally:
        executor.shutdown(**{"kill_workers" if processes else "cancel_futures": True})


@contextmanager
def _cluster(
    function: Callable[[Shared, Task], Outcome], shared: Shared, address: str
) -> Iterator[tuple[Callable[[Task], Future[Outcome]], int]]:
    distributed = import_extra("distributed", "dask", "running on a cluster")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}") from error
    with client:
        # Submitted and not scattered, so that the scheduler can restore it when a worker dies.
        remote = client.submit(_Parcel(shared).open, pure=False)
        yield (
            lambda task: client.submit(_Parcel(task).apply, function, remote, pure=False),
            max(1, sum(client.nthreads().values())),
        )


class _Parcel:
    """Hides a value from Dask, which would search lists and tuples for tasks of its own."""

    def __init__(self, value: object) -> None:
        self.value = value

    def open(self) -> object:
        return self.value

    def apply(self, function: Callable[[object, object], object], shared: object) -> object:
        return function(shared, self.value)
