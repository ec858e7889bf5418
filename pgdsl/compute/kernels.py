"""The one way that pgdsl compiles a function with numba."""

import logging
import signal
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import intrinsic

from pgdsl.compute.numba_internals import NO_REFERENCE_COUNTS, PartCompiler, cache_on_disk

Function = TypeVar("Function", bound=Callable[..., object])
_PART = {
    **NO_REFERENCE_COUNTS,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": PartCompiler,
}


def kernel(function: Function) -> Function:
    """Compile *function* on first use, cache it on disk, and run it without the GIL."""
    return cast(Function, cache_on_disk(_compile(function)))


def bare_kernel(function: Function) -> Function:
    """A `kernel` that allocates nothing, and so needs no atomic reference counts on arrays."""
    return cast(Function, cache_on_disk(_compile(function, **NO_REFERENCE_COUNTS)))


def kernel_part(function: Function) -> Function:
    """A step of a `bare_kernel`: only kernels call it, and it is cached as a part of them."""
    return cast(Function, _compile(function, forceinline=True, **_PART))


def summing_part(function: Function) -> Function:
    """A `kernel_part` whose sums may be reordered, which lets them use vector registers."""
    return cast(Function, _compile(function, fastmath={"reassoc", "contract"}, **_PART))


def primitive(define: Callable[..., Any]) -> Callable[..., Any]:
    """An operation of kernels, which *define* types and writes in LLVM's instructions."""
    defined: Callable[..., Any] = intrinsic(define)
    return defined


def _compile(function: Callable[..., object], **options: object) -> Any:
    return numba.njit(nogil=True, error_model="numpy", **options)(function)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says once that a wait is due to compilation."""

    announced = False

    def on_start(self, started: event.Event) -> None:
        if not self.announced and started.data["dispatcher"].__module__.startswith("pgdsl."):
            self.announced = True
            logging.getLogger("pgdsl").info("preparing machine code, which later runs reuse")

    def on_end(self, _: event.Event) -> None:
        pass


class _InterruptDelay(event.Listener):  # type: ignore[misc]
    """Holds Ctrl-C back until the compiler's next pass. Within LLVM it would be a traceback."""

    depth = 0
    is_pending = False
    handler: Any = None

    def on_start(self, _: event.Event) -> None:
        if threading.current_thread() is threading.main_thread():
            self._deliver()
            if not self.depth and callable(signal.getsignal(signal.SIGINT)):
                self.handler = signal.signal(signal.SIGINT, self._hold)
            self.depth += 1

    def on_end(self, _: event.Event) -> None:
        if threading.current_thread() is threading.main_thread():
            self.depth -= 1
            if not self.depth and signal.getsignal(signal.SIGINT) == self._hold:
                signal.signal(signal.SIGINT, self.handler)
                self._deliver()

    def _hold(self, *_: object) -> None:
        self.is_pending = True

    def _deliver(self) -> None:
        if self.is_pending:
            self.is_pending = False
            self.handler(signal.SIGINT, None)


event.register("numba:compile", _Announcer())
event.register("numba:compiler_lock", _InterruptDelay())
