"""What every command does alike with files: ``--encoding``, and the guard on what it writes."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import click

from pgdsl.cli.options import OUTPUT_FILE
from pgdsl.errors import InputError
from pgdsl.io.encodings import ENCODING_VARIABLE, set_encoding
from pgdsl.io.guard import check_replaceable, guarding, is_grammar_name


@cache
def with_file_handling(command: click.Command) -> click.Command:
    """Return *command*, changed so that it takes ``--encoding`` and runs under the guard."""
    run = command.callback
    if run is None or isinstance(command, click.Group):
        return command
    writing = {each.name or "": each for each in command.params if _names_outputs(each)}

    @click.pass_context
    def guarded(context: click.Context, /, encoding: str | None, **arguments: Any) -> None:
        outputs = [path for name, each in writing.items() for path in _files(each, arguments[name])]
        others = _paths([value for name, value in arguments.items() if name not in writing])
        # A file is also named as in book.xlsx#Items and in gpt2=tokens.csv.
        inputs = [p for it in others for p in (it, it.rpartition("#")[0], it.partition("=")[2])]
        maker = context.command_path.partition(" ")[2]
        with ExitStack() as stack:
            stack.callback(set_encoding, usual := os.environ.get(ENCODING_VARIABLE))
            try:
                set_encoding(encoding or usual)
                stack.enter_context(guarding([*inputs, *_standard_input()], outputs))
                for path in outputs:
                    check_replaceable(path, maker=maker if is_grammar_name(path) else None)
            except InputError as error:
                raise click.UsageError(f"{error.message}; {error.hint}") from error
            run(**arguments)

    help_ = "Of the files that are not Unicode, such as cp1250 [cp1252, with a warning]."
    command.params.append(click.Option(["--encoding"], metavar="NAME", help=help_))
    command.callback = guarded
    return command


def _names_outputs(option: click.Parameter) -> bool:
    """Files that it names are checked before the work, and any others as they are written."""
    return "--output" in option.opts or OUTPUT_FILE in getattr(option.type, "types", [option.type])


def _files(option: click.Parameter, argument: object) -> list[str]:
    """Of several words, as in ``--plot KIND FILE``, the last is the file."""
    return list(_paths(argument))[option.nargs - 1 :: option.nargs]


def _paths(argument: object) -> Iterator[str]:
    if isinstance(argument, tuple | list):
        for part in argument:
            yield from _paths(part)
    elif isinstance(argument, str | Path) and str(argument) != "-":
        yield str(argument)


def _standard_input() -> list[int]:
    """The shell may have put a file there."""
    with suppress(OSError, ValueError, AttributeError):
        return [sys.stdin.fileno()]
    return []
