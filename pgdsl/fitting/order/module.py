"""A fit as a ``.pg`` module."""

import attrs

from pgdsl.fitting.order.fit import OrderFit
from pgdsl.fitting.order.report import OrderReport
from pgdsl.grammar.diagnostics import GrammarError, Source
from pgdsl.language.production.printer import print_order_model
from pgdsl.language.production.reading import read_order_model
from pgdsl.support.errors import InputError

_DIGITS = 6


def print_module(fit: OrderFit) -> str:
    """Return a module that overrides its importer, with comments that say where it comes from."""
    remarks = OrderReport(fit).opening[:2]
    remarks += [f"Undetermined: {name} ({why})." for name, why in fit.undetermined.items()]
    comments = "".join(f"# {line}\n" for remark in remarks for line in remark.splitlines())
    statements = tuple(
        attrs.evolve(
            statement,
            **{
                name: round(value, _DIGITS) + 0.0
                for name, value in attrs.asdict(statement, recurse=False).items()
                if isinstance(value, float)
            },
        )
        for statement in fit.model.statements
    )
    block = print_order_model(attrs.evolve(fit.model, statements=statements))
    try:
        is_faithful = read_order_model(Source("the module", block)).statements == statements
    except GrammarError:
        is_faithful = False
    if not is_faithful:
        raise InputError(
            f"a grammar cannot spell all of {', '.join(map(str, fit.data.kinds))}",
            hint="give names of letters, digits and _ with --names, as in obl:arg=IOBJ.",
        )
    return f"{comments}\n%override\n\n{block.rstrip()}\n"
