"""All that pgdsl takes from numba's private interface, which any release of numba may change.

Most of it keeps machine code between runs. numba's own cache raises on a damaged file or a full
disk, runs code whose bytes have changed, and shares one index among runs that do not lock it. Here
each entry is one file with a checksum.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numba
import numba.cpython.hashing  # Defines symbols that cached code may use.
from numba.core import cgutils
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from pgdsl.io.cache_entries import entry_name, read_entry, write_entry
from pgdsl.io.locations import cache_folder

__all__ = [
    "NO_REFERENCE_COUNTS",
    "PartCompiler",
    "cache_on_disk",
    "cgutils",
    "leading_zeros",
    "trailing_zeros",
]

#: The option of `numba.njit` for a function that allocates nothing.
NO_REFERENCE_COUNTS = {"_nrt": False}
# Reading files and raising errors have no part in machine code.
_IMPORT = re.compile(r"^from (pgdsl\.(?!io\b|errors)[\w.]+) import (\([^)]*|.*)", re.MULTILINE)


def cache_on_disk(dispatcher: Any) -> Any:
    """Return *dispatcher*, which from now on keeps what it compiles in the user's cache."""
    dispatcher._cache = _KernelCache(dispatcher.py_func)
    return dispatcher


class PartCompiler(Compiler):  # type: ignore[misc]
    """Compiles a function that only other compiled functions call, as far as they need it.

    numba would optimise it and make its machine code, and then again within each of its callers.
    """

    def __init__(self, typing: Any, target: Any, _library: None, *others: Any) -> None:
        super().__init__(typing, target, _PartLibrary(target.codegen(), "part"), *others)


class _PartLibrary(JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is linked into kernels, and never loaded by itself."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        # numba would store the function's Python environment in the loaded code.
        return SimpleNamespace(set_env=lambda name, environment: None)


class _KernelCache(NullCache):  # type: ignore[misc]
    """The compiled versions of *function*, behind the interface that numba's dispatcher calls."""

    def __init__(self, function: Callable[..., object]) -> None:
        if "<locals>" in function.__qualname__:
            raise TypeError(f"{function.__qualname__} is local, so its name does not identify it")
        self.name = function.__qualname__
        self.folder = cache_folder() / "kernels" / _digest(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (body := read_entry(self._entry(signature, context))) is None:
            return None
        # Finished code needs numba's runtime alone. Loading its compiler would double start-up.
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *pickle.loads(body))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # Addresses mean nothing to another process.
            write_entry(self._entry(signature, compiled.target_context), dumps(compiled._reduce()))

    def _entry(self, signature: Any, context: Any) -> Path:
        types = list(map(_spell_type, signature))
        key = entry_name(types, context.codegen().magic_tuple(), numba.__version__, sys.version)
        return self.folder / f"{self.name}-{key}"


def _spell_type(kind: Any) -> object:
    """Return a type's name, with the fields of named tuples, whose order the code relies on."""
    return str(kind), getattr(kind, "fields", ()), [*map(_spell_type, getattr(kind, "types", ()))]


@cache
def _digest(module_name: str) -> str:
    """Identify a module's source together with that of the pgdsl modules that it imports."""
    source = Path(sys.modules[module_name].__file__ or "").read_text("utf-8")
    imported: set[str] = set()
    for home, names in _IMPORT.findall(source):
        imported |= {home, *(f"{home}.{name}" for name in re.findall(r"\w+", names))}
    digests = (_digest(name) for name in sorted(imported) if name in sys.modules)
    return hashlib.sha256("".join([source, *digests]).encode()).hexdigest()[:16]
