"""What several commands take alike."""

from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import click

from pgdsl.cli.output.messages import show_diagnostics, show_note
from pgdsl.errors import InputError
from pgdsl.options import Record, take

if TYPE_CHECKING:
    from pgdsl.model import Model

Command = Callable[..., None]

#: The type of an option that names a file to write. The guard takes all other files for inputs.
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Cores to use [all]."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
)


def load_model(grammar: str) -> "Model":
    """Return the model that a GRAMMAR argument names; its warnings go to standard error."""
    from pgdsl.model import Model

    model = Model(grammar, show_diagnostics)
    if model.path not in (None, Path(grammar)):
        show_note(f"using the bundled grammar {grammar.removesuffix('.pg')}")
    return model


def trace_form(asked: str | None, output: Path | None) -> str:
    """Return the form of a trace, which the name of its file can tell, and must fit."""
    ending = output and output.suffix.lower()
    form = asked or ("jsonl" if ending == ".jsonl" else "text")
    if ending not in (None, wanted := ".jsonl" if form == "jsonl" else ".txt"):
        raise click.UsageError(f"this is no table, so {output} must end in {wanted}.")
    return form


def options_of(record: type[Record], parameter: str) -> Callable[[Command], Command]:
    """Give a command the options that *record* declares, and their record as *parameter*."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathering(**arguments: Any) -> None:
            given = {
                name: ",".join(value) if isinstance(value, tuple) else value
                for name, value in take(record, arguments).items()
                if value not in (None, ())
            }
            try:
                arguments[parameter] = record(**given)
            except InputError as error:
                problem = "; ".join(filter(None, [error.message, error.hint]))
                raise click.UsageError(problem) from error
            command(**arguments)

        for field in reversed(attrs.fields(record)):
            if field.metadata:
                _click_option(field)(gathering)
        return gathering

    return decorate


def _click_option(field: Any) -> Callable[[Command], Command]:
    settings, name = dict(field.metadata), field.name.replace("_", "-")
    flags = settings.pop("flags") or [f"--{name}"]
    if field.type in (bool, bool | None):
        flags = flags if field.default is False else [f"--{name}/--no-{name}"]
        settings["is_flag"] = True
    elif isinstance(field.default, StrEnum):
        settings["type"] = click.Choice([choice.value for choice in type(field.default)])
    elif field.type in (int, float):
        settings["type"] = field.type
    return click.option(*flags, field.name, default=None, **settings)
