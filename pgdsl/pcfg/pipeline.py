"""Runs the passes from a checked grammar to the engine's tables."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from pgdsl.compute.collection import collection_paused
from pgdsl.grammar.diagnostics import Diagnostic, GrammarError, Severity
from pgdsl.grammar.grammar import Grammar
from pgdsl.language.modules.sources import SourceFile
from pgdsl.pcfg.compiled import CompiledGrammar
from pgdsl.pcfg.masses.checks import check_masses
from pgdsl.pcfg.masses.totals import condition_on_ending, total_masses
from pgdsl.pcfg.rule_table import RuleTable, normalise, tabulate
from pgdsl.pcfg.storage.portable import version_of
from pgdsl.pcfg.tables.records import Tables
from pgdsl.pcfg.tables.weightings import Weightings
from pgdsl.pcfg.tags import Tags
from pgdsl.prose import counted

if TYPE_CHECKING:
    from pgdsl.frames.compiled import CompiledProduction
    from pgdsl.pcfg.unknown_words.model import UnknownWordModel


def compile_grammar(
    grammar: Grammar, sources: Sequence[SourceFile] = (), warnings: Sequence[Diagnostic] = ()
) -> CompiledGrammar:
    """Return the tables of *grammar*. *sources* and the reader's *warnings* are passed along."""
    with collection_paused():
        production = _compile_production(grammar)
        if production:
            from pgdsl.frames.checks.idle_constructs import check_constructs
            from pgdsl.pcfg.from_frames.checks import check_total
            from pgdsl.pcfg.from_frames.rules import unfold

            with_rules = unfold(grammar, production)
            as_written = tabulate(with_rules)
            masses = total_masses(as_written)
            diagnostics = (
                *production.warnings,
                *check_constructs(production),
                *check_total(grammar, production, as_written, masses),
            )
        else:
            with_rules = grammar
            as_written = normalise(tabulate(grammar))
            masses = total_masses(as_written)
            diagnostics = tuple(check_masses(grammar, as_written, masses))
        if any(found.severity == Severity.ERROR for found in diagnostics):
            raise GrammarError(diagnostics)
        rules = condition_on_ending(as_written, masses)
        weightings = Weightings(rules)
        tables = weightings.probability_tables()
        report = tuple(_report(grammar, production, weightings, tables, masses[rules.start]))
    compiled = CompiledGrammar(
        rules=rules,
        tables=tables,
        settings=with_rules.settings,
        unknown_words=_unknown_word_model(grammar, rules),
        warnings=(*warnings, *diagnostics),
        report=report,
        sources=sources,
        version=version_of(sources),
        has_frames=production is not None,
    )
    vars(compiled).update(grammar=grammar, weightings=weightings)
    return compiled


def compile_for_tags(compiled: CompiledGrammar) -> CompiledGrammar:
    """Return the same grammar with tags for words."""
    rules = Tags(compiled.rules, compiled.settings).unlexicalised()
    tables = Weightings(rules).probability_tables()
    return attrs.evolve(compiled, rules=rules, tables=tables, unknown_words=None)


def _compile_production(grammar: Grammar) -> "CompiledProduction | None":
    """Check all that is not a weighted rule, and return it if there are frames."""
    if grammar.performance is None:
        return None
    from pgdsl.frames.compiled import compile_production

    production = compile_production(grammar)
    return production if production and production.frames else None


def _unknown_word_model(grammar: Grammar, rules: RuleTable) -> "UnknownWordModel | None":
    if grammar.unknown_words is None:
        return None
    from pgdsl.pcfg.unknown_words.model import UnknownWordModel

    return UnknownWordModel.build(grammar.unknown_words, rules.words, rules.word_classes)


def _report(
    grammar: Grammar,
    production: "CompiledProduction | None",
    weightings: Weightings,
    tables: Tables,
    mass: float,
) -> Iterator[tuple[str, str]]:
    rules = weightings.table
    can_be_empty = np.count_nonzero(weightings.empty)
    entry_count = len(rules.entry_weights) - len(rules.stand_in_terminals)
    state_count = len(tables.node_heads) - len(tables.categories)
    yield "start", grammar.start
    yield "categories", f"{len(rules.categories):,}, of which {can_be_empty:,} can be empty"
    yield "rules", f"{len(rules.weights):,} phrasal and {entry_count:,} lexical"
    yield "words", f"{len(rules.words):,}"
    if rules.word_classes:
        yield "unknown-word classes", f"{len(rules.word_classes):,}"
    if grammar.rules or grammar.word_lists:
        yield "weights", _describe_weights(grammar)
    if production:
        from pgdsl.pcfg.from_frames.report import describe_frames

        yield from describe_frames(production)
    yield (
        "automata",
        f"{counted(state_count, 'state')} and {counted(len(tables.arc_weights), 'arc')}",
    )
    yield "mass in sentences", f"{mass:.9g}"


def _describe_weights(grammar: Grammar) -> str:
    examples = {rule.head: rule.weight for rule in grammar.rules}
    examples |= {words.head: (words.weights or [None])[0] for words in grammar.word_lists}
    kinds = list(map(type, examples.values()))
    names = {float: "probabilities", int: "normalised counts", type(None): "equal shares"}
    found = (f"{name} ({kinds.count(kind):,})" for kind, name in names.items() if kind in kinds)
    return f"by category: {', '.join(found)}"
