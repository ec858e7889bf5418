"""``pgdsl fit``: its subcommands are the modules called ``fit_*``."""

import click

from pgdsl.cli.app import ModuleGroup


class FitGroup(ModuleGroup):
    prefix = "fit_"


@click.group("fit", cls=FitGroup)
def command() -> None:
    """Estimate order preferences, rule weights or effects on reading times."""
