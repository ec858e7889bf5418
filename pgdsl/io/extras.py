"""Libraries that only an extra of pgdsl installs."""

from importlib import import_module
from types import ModuleType

from pgdsl.errors import InputError


def import_extra(module: str, extra: str, purpose: str, alternative: str = "") -> ModuleType:
    """Return *module*, or say that *purpose* needs the *extra*, or else the *alternative*."""
    try:
        return import_module(module)
    except ImportError as error:
        hint = f'install it with: pip install "pgdsl[{extra}]"'
        hint += f", or {alternative}." if alternative else ""
        raise InputError(f"{purpose} needs the extra [{extra}]", hint) from error
