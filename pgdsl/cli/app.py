"""The ``pgdsl`` command: finds the subcommand, and turns errors into messages."""

import atexit
import errno
import gc
import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from pgdsl import __version__
from pgdsl.cli import commands
from pgdsl.cli.file_handling import with_file_handling
from pgdsl.errors import InputError, PgdslError

#: The exit status that shells give a program that Ctrl-C has stopped.
_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class ModuleGroup(click.Group):
    """Commands found as modules named *prefix* + name in ``commands``, each imported on use."""

    prefix = ""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in iter_modules(commands.__path__))
        names = (name.removeprefix(self.prefix) for name in modules if name.startswith(self.prefix))
        return sorted(name.replace("_", "-") for name in names if self.prefix or "_" not in name)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = import_module(f"{commands.__name__}.{self.prefix}{cmd_name.replace('-', '_')}")
        return with_file_handling(module.command)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)


@click.group(cls=ModuleGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def pgdsl() -> None:
    """Word order in production and exact surprisal in comprehension, from one grammar."""


@contextmanager
def _reporting_lack_of_space() -> Iterator[None]:
    """Named files have their own message; this is for standard output, however it is written."""
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # Under PYTHONUNBUFFERED, a write that only partly fits would pass for a whole one.
        settings: dict[str, Any] = {"encoding": sys.stdout.encoding, "errors": sys.stdout.errors}
        sys.stdout = open(sys.stdout.fileno(), "w", buffering=1, closefd=False, **settings)  # noqa: SIM115
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EPIPE):
            raise
        # Python would otherwise try the same bytes again as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno != errno.EPIPE:
            raise InputError(f"cannot write the results: {error.strerror}") from error


def main() -> None:
    """Run the command line. The exit status is 0 if done, 1 for bad input and 2 for wrong usage."""
    # pgdsl has its own workers; BLAS threads on top of them only slow small matrices down.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Python's last search for garbage, through every library's objects, is a tenth of a short run.
    atexit.register(gc.freeze)
    # So are the searches while libraries are imported, which come after every 700 new objects.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if sys.argv[1:2] == ["compile"]:
        gc.disable()  # Freeing a large grammar's garbage takes seconds, and nothing follows.
    logger = logging.getLogger("pgdsl")
    logger.handlers, logger.propagate = [logging.StreamHandler()], False
    logger.setLevel(logging.INFO)
    try:
        with _reporting_lack_of_space():
            pgdsl(prog_name="pgdsl")
    except PgdslError as error:
        from pgdsl.cli.output.messages import show_error

        show_error(error)
        sys.exit(1)
