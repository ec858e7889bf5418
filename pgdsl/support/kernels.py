"""The one way that pgdsl compiles a function with numba."""

import hashlib
import logging
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba
from numba.core import event

from pgdsl.support.locations import cache_folder

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile *function* on first use, cache it on disk, and run it without the GIL."""
    return _compile(function, cache=True)


def bare_kernel(function: Function) -> Function:
    """A `kernel` that allocates nothing, and so needs no atomic reference counts on arrays."""
    return _compile(function, cache=True, _nrt=False)


def kernel_part(function: Function) -> Function:
    """A step of a `bare_kernel`: only kernels call it, and it is cached as a part of them."""
    return _compile(
        function, _nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True
    )


def _compile(function: Function, **options: bool) -> Function:
    # numba checks only a function's own file for changes, not the files that it calls into.
    usual_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder() / "kernels" / _digest(function.__module__))
    try:
        return cast(Function, numba.njit(nogil=True, error_model="numpy", **options)(function))
    finally:
        numba.config.CACHE_DIR = usual_folder


@cache
def _digest(module_name: str) -> str:
    """Identify a module's source together with that of the pgdsl modules that it draws on."""
    module = sys.modules[module_name]
    homes = {str(getattr(value, "__module__", "")) for value in vars(module).values()}
    imported = sorted(home for home in homes - {module_name} if home.startswith("pgdsl."))
    source = Path(module.__file__ or "").read_bytes()
    return hashlib.sha256(source + "".join(map(_digest, imported)).encode()).hexdigest()[:16]


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says once that a wait is due to compilation."""

    announced = False

    def on_start(self, started: event.Event) -> None:
        if not self.announced and started.data["dispatcher"].__module__.startswith("pgdsl."):
            self.announced = True
            logging.getLogger("pgdsl").info("preparing machine code; this happens only once")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
