"""The state of a fit after its last whole pass, as a file of JSON."""

import json
from pathlib import Path

import attrs
import numpy as np

from pgdsl.compiler.arrays import Floats
from pgdsl.support.errors import InputError
from pgdsl.support.files import read_bytes, write_text

FORMAT_VERSION = 1


@attrs.frozen
class Pass:
    """How the weights did after *iteration* updates. Bits are per token; an end counts as one."""

    iteration: int
    objective: float
    training_bits: float
    held_out_bits: float | None


@attrs.frozen(eq=False)
class FitState:
    """The *passes* so far, the *best* values among them, and the values to try *next*."""

    passes: tuple[Pass, ...]
    best: Floats
    next: Floats


def save_checkpoint(path: Path, task: str, state: FitState) -> None:
    """Store *state* as that of the fit whose digest is *task*."""
    stored = {
        "format": FORMAT_VERSION,
        "task": task,
        "passes": list(map(attrs.asdict, state.passes)),
        "best": state.best.tolist(),
        "next": state.next.tolist(),
    }
    write_text(path, json.dumps(stored))


def load_checkpoint(path: Path, task: str, size: int) -> FitState:
    """Return the state at *path*, which must be that of *task* and have *size* values."""
    hint = "delete it to start again, or choose another name."
    try:
        stored = json.loads(read_bytes(path))
        if stored["format"] > FORMAT_VERSION:
            raise InputError(f"{path} was written by a later release of pgdsl", hint)
        if stored["task"] != task:
            raise InputError(f"{path} is of a fit with another grammar, text or prior", hint)
        values = np.array([stored["best"], stored["next"]], np.float64).reshape(2, size)
        if not ((values >= 0) & np.isfinite(values)).all():
            raise ValueError("not weights")
        return FitState(tuple(Pass(**found) for found in stored["passes"]), *values)
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a checkpoint", hint) from error
