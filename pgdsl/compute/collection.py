"""Control of the garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 1_000_000


@contextmanager
def collection_paused() -> Iterator[None]:
    """Keep the garbage collector from going over a million new objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if gc.get_count()[0] > _MANY_OBJECTS:
                gc.collect()  # One pass, where ageing through the generations would take three.
            gc.enable()
