"""Paradigms and spelling rules, checked and turned into functions."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from pgdsl.errors import InputError
from pgdsl.frames.checks.findings import Findings
from pgdsl.frames.features import FeatureSpace
from pgdsl.grammar.lexicon import (
    PARTICLE_SIGN,
    Assumption,
    Call,
    Expression,
    Need,
    Paradigm,
    Row,
    Spelling,
    Text,
)

#: The most forms of one word, and the most paradigms that may be built one upon another.
MOST_FORMS = 10_000
DEEPEST_PARADIGM = 20
#: The most characters of a form, or of any text on the way to one.
LONGEST_FORM = 1000

#: Stands in for a faulty expression: it matches nothing, and has groups for a replacement to name.
_NO_PATTERN = re.compile("(?!)" + "()" * 9)

#: Text that is computed from a paradigm's arguments.
Speller = Callable[[Sequence[str]], str]
_Rewrites = list[tuple[re.Pattern[str], str]]


class Demand(NamedTuple):
    """A compiled ``need`` line. *part* is the number of the principal part, if it names one."""

    name: str
    part: int | None
    features: int
    pattern: re.Pattern[str]


class Table(NamedTuple):
    """A compiled paradigm. `forms` returns one text for each of *cells*."""

    name: str
    parameters: tuple[str, ...]
    defaults: tuple[Speller | None, ...]
    cells: tuple[int, ...]
    rows: tuple[Callable[[Sequence[str]], Sequence[str]], ...]
    assumptions: tuple[tuple[re.Pattern[str], int], ...] = ()
    demands: tuple[Demand, ...] = ()

    def forms(self, given: Sequence[str | None]) -> list[str]:
        """Return the forms for a lemma and its principal parts."""
        arguments: list[str] = []
        for number, default in enumerate(self.defaults):
            part = given[number] if number < len(given) else None
            arguments.append(default(arguments) if part is None and default else part or "")
        return [form for row in self.rows for form in row(arguments)]

    def misfit(self, given: Sequence[str | None]) -> str | None:
        """Return what is wrong with the number of *given* parts, if anything."""
        if len(given) > len(self.parameters):
            return f"too many parts for {self.name}({', '.join(self.parameters)})"
        for number, default in enumerate(self.defaults):
            if default is None and (number >= len(given) or given[number] is None):
                return f"no {self.parameters[number]}, which {self.name} needs"
        return None


class Paradigms:
    """All the paradigms of a grammar, as `tables`."""

    def __init__(
        self,
        paradigms: Sequence[Paradigm],
        spellings: Sequence[Spelling],
        space: FeatureSpace,
        findings: Findings,
    ) -> None:
        self._space = space
        self._findings = findings
        self._declared = {paradigm.name: paradigm for paradigm in paradigms}
        self._spellings = {each.name: self._compile_spelling(each) for each in spellings}
        self._unfinished: list[str] = []
        self.tables: dict[str, Table] = {}
        for name in self._declared:
            self._table(name)

    def compile(self, paradigm: Paradigm) -> Table:
        """Return the table of *paradigm*, which need not have been declared."""
        space, findings = self._space, self._findings
        names = [parameter.name for parameter in paradigm.parameters]
        defaults = tuple(
            self._speller(parameter.default, names[:number]) if parameter.default else None
            for number, parameter in enumerate(paradigm.parameters)
        )
        table = Table(paradigm.name, tuple(names), defaults, (), ())
        for line in paradigm.lines:
            if isinstance(line, Assumption):
                assumption = self._pattern(line.pattern), space.resolve(line.features, findings)
                table = table._replace(assumptions=(*table.assumptions, assumption))
            elif not isinstance(line, Need):
                table = self._add_row(table, line)
            elif line.name == PARTICLE_SIGN or findings.knows(
                line.name, [*names[1:], *space.fields], "feature or part"
            ):
                table = table._replace(demands=(*table.demands, self._demand(line, names[1:])))
        return table

    def _demand(self, need: Need, parts: Sequence[str]) -> Demand:
        part = parts.index(need.name) if need.name in parts else None
        features = self._space.resolve(need.features, self._findings)
        return Demand(need.name, part, features, self._pattern(*need.pattern))

    def _table(self, name: str) -> Table | None:
        if name in self._unfinished or len(self._unfinished) == DEEPEST_PARADIGM:
            title = f"the paradigm {name} includes itself, or lies over {DEEPEST_PARADIGM} deep"
            self._findings.blame(name, title, "list its forms instead.")
        elif name not in self.tables:
            self._unfinished.append(name)
            self.tables[name] = self.compile(self._declared[name])
            self._unfinished.pop()
        return self.tables.get(name)

    def _add_row(self, table: Table, row: Row) -> Table:
        features = self._space.resolve(row.features, self._findings)
        call = row.form[0]
        if len(row.form) > 1 or not isinstance(call, Call) or call.name not in self._declared:
            spell = self._speller(row.form, table.parameters)
            return table._replace(
                cells=(*table.cells, features), rows=(*table.rows, partial(_one_form, spell))
            )
        included = self._table(call.name)
        if included is None:
            return table
        misfit = included.misfit([""] * len(call.arguments))
        if misfit or len(table.cells) + len(included.cells) > MOST_FORMS:
            self._findings.blame(call.name, f"this gives {misfit or f'over {MOST_FORMS:,} forms'}")
            return table
        spellers = [self._speller(argument, table.parameters) for argument in call.arguments]
        forms = partial(_included_forms, included, spellers)
        # The row itself supplies the parts, and perhaps some of the features.
        stated = self._space.names_of(self._space.narrowed(features))
        demands = (d for d in included.demands if d.part is None and d.name not in stated)
        return table._replace(
            cells=(*table.cells, *(cell & features for cell in included.cells)),
            rows=(*table.rows, forms) if included.cells else table.rows,
            assumptions=tuple(dict.fromkeys(table.assumptions + included.assumptions)),
            demands=tuple(dict.fromkeys((*table.demands, *demands))),
        )

    def _speller(self, expression: Expression, parameters: Sequence[str]) -> Speller:
        terms = [self._term(term, parameters) for term in expression]
        if len(terms) == 1:
            return terms[0]
        return partial(_joined, terms)

    def _term(self, term: str | Text | Call, parameters: Sequence[str]) -> Speller:
        if isinstance(term, Text):
            return partial(_constant, str(term.text))
        if isinstance(term, str):
            if term in parameters:
                return itemgetter(parameters.index(term))
            hint = (
                f"write '{term}' for these letters, or use {' or '.join(parameters) or 'quotes'}."
            )
            self._findings.blame(term, f"{term} is not a parameter here", hint)
        elif self._findings.knows(term.name, self._spellings, "spelling"):
            if len(term.arguments) > 1:
                self._findings.blame(term.name, "a spelling takes one text", "join texts with +.")
            argument = self._speller(term.arguments[0], parameters)
            return partial(_rewritten, self._spellings[term.name], argument)
        return partial(_constant, "")

    def _compile_spelling(self, spelling: Spelling) -> _Rewrites:
        rewrites: _Rewrites = [
            (self._pattern(pattern), template) for pattern, template in spelling.rewrites
        ]
        for pattern, template in rewrites:
            try:
                pattern.sub(template, "")
            except (re.error, IndexError) as error:
                self._findings.blame(template, f"this replacement is not valid: {error}")
        return rewrites

    def _pattern(self, *pieces: str) -> re.Pattern[str]:
        try:
            return re.compile("".join(map(str, pieces)))
        except (re.error, OverflowError, RecursionError) as error:
            self._findings.blame(pieces[0], f"this regular expression is not valid: {error}")
            return _NO_PATTERN


# What spellers and rows are made of. Closures could not be stored in the cache.


def _constant(text: str, _: Sequence[str]) -> str:
    return text


def _joined(terms: Sequence[Speller], given: Sequence[str]) -> str:
    return _bounded("".join([term(given) for term in terms]))


def _rewritten(rewrites: _Rewrites, argument: Speller, given: Sequence[str]) -> str:
    text = argument(given)
    for pattern, template in rewrites:
        if pattern.search(text):
            return _bounded(pattern.sub(template, text, 1))
    return text


def _one_form(spell: Speller, given: Sequence[str]) -> tuple[str]:
    return (spell(given),)


def _included_forms(table: Table, spellers: Sequence[Speller], given: Sequence[str]) -> list[str]:
    return table.forms([spell(given) for spell in spellers])


def _bounded(text: str) -> str:
    if len(text) > LONGEST_FORM:
        title = f"the form {text[:20]}... has over {LONGEST_FORM:,} characters"
        raise InputError(title, "check its word's paradigm, and the spellings that it uses.")
    return text
