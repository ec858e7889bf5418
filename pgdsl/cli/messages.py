"""Everything that goes to standard error: notes, diagnostics, errors and progress."""

import click

from pgdsl.support.errors import PgdslError


def show_note(text: str) -> None:
    """Print *text* as it is, on standard error."""
    click.echo(text, err=True)


def show_error(error: PgdslError) -> None:
    """Print *error* and its hint."""
    show_note(f"error: {error.message}")
    if error.hint:
        show_note(f"hint: {error.hint}")
