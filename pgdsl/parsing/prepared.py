"""What the parser works out from a broad grammar before its first sentence, kept between runs."""

import hashlib
import os
import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

import attrs
import numpy as np

from pgdsl.compute.arrays import Integers
from pgdsl.errors import InputError
from pgdsl.io.cache_entries import code_digest, drop_oldest, entry_name, read_entry, write_entry
from pgdsl.io.locations import cache_folder
from pgdsl.parsing.dense.ordering import rank_heads
from pgdsl.parsing.dense.tables import DenseTables, suits_dense_kernels, write_dense_tables
from pgdsl.parsing.terminals import TerminalLookup
from pgdsl.pcfg.compiled import CompiledGrammar
from pgdsl.pcfg.sampling import Sampler
from pgdsl.pcfg.storage.pgc import compiler_identity
from pgdsl.pcfg.tables.records import Tables

MOST_KEPT_ENTRIES = 32
#: The sentences that show which groups are zero together: how many are drawn, and their lengths.
_DRAWS, _FEWEST_TOKENS, _MOST_TOKENS = 40, 15, 35

Value = TypeVar("Value")


class Prepared:
    """Several threads may use one of these. With other grammars, all is quick and none is kept."""

    def __init__(self, compiled: CompiledGrammar, lexicon: TerminalLookup) -> None:
        self._compiled, self._lexicon = compiled, lexicon
        self._values: dict[str, Any] = {}
        self._lock = threading.RLock()

    def kept(self, name: str, build: Callable[[], Value]) -> Value:
        """Return what *build* makes of the grammar, which this *name* stands for."""
        with self._lock:
            if name not in self._values:
                is_slow = suits_dense_kernels(self._compiled.tables)
                self._values[name] = self._from_cache(name, build) if is_slow else build()
            value: Value = self._values[name]
            return value

    def dense_tables(self, name: str, tables: Tables) -> DenseTables:
        """Return the dense form of the grammar's *tables* in the weighting of that *name*."""
        return self.kept(f"dense {name}", lambda: write_dense_tables(tables, self.head_ranks()))

    def head_ranks(self) -> Integers | None:
        """Return ranks by which to order the groups, from the grammar's own sentences."""
        return self.kept("head ranks", self._rank_heads)

    def _rank_heads(self) -> Integers | None:
        sentences = []
        with suppress(InputError):  # Its sentences may all be longer.
            for tokens in Sampler(self._compiled.rules).draw(_DRAWS, _MOST_TOKENS, seed=0):
                terminals = self._lexicon.look_up(tokens).numbers
                if len(tokens) >= _FEWEST_TOKENS and min(terminals[:-1]) >= 0:
                    sentences.append(terminals)
        return rank_heads(self._compiled.tables, sentences) if sentences else None

    def _from_cache(self, name: str, build: Callable[[], Value]) -> Value:
        entry = cache_folder() / "prepared" / entry_name(name, self._digest, _code_identity())
        if (stored := read_entry(entry)) is not None:
            with suppress(OSError):
                os.utime(entry)
            value: Value = pickle.loads(stored)
            return value
        write_entry(entry, pickle.dumps(value := build(), pickle.HIGHEST_PROTOCOL))
        drop_oldest(entry.parent, MOST_KEPT_ENTRIES)
        return value

    @cached_property
    def _digest(self) -> str:
        """Identify the rules by their numbers, and the tables by how they number the categories."""
        rules, digest = self._compiled.rules, hashlib.sha256()
        for field in (*attrs.astuple(rules, recurse=False), self._compiled.tables.categories):
            if not isinstance(field, tuple):
                digest.update(repr(np.shape(field)).encode())
                digest.update(np.ascontiguousarray(field).data)
        return digest.hexdigest()


def _code_identity() -> tuple[str, ...]:
    return compiler_identity(), code_digest("parsing"), np.__version__
