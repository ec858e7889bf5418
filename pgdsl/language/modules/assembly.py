"""Joins linked modules into one checked grammar."""

from collections.abc import Collection, Sequence

import attrs

from pgdsl.errors import suggest_name
from pgdsl.grammar.diagnostics import Diagnostic, Label, Severity, Source, label
from pgdsl.grammar.features import place_of
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.rules import Category, Rule, WordList
from pgdsl.language.checks import names as name_checks
from pgdsl.language.checks.weights import check_weights
from pgdsl.language.modules.declarations import merge_declarations
from pgdsl.language.modules.definitions import Definition, gather
from pgdsl.language.modules.linking import Linker
from pgdsl.language.modules.merging import Merger
from pgdsl.language.modules.module import Module
from pgdsl.language.syntax.directives import Directive, settings_from
from pgdsl.language.syntax.notation import quote_category

#: A broken statement that begins with one of these may have defined any category.
_DEFINING_KEYWORDS = ("frame", "template", "use")


class Assembly:
    """The *grammar* that the linker's files make, and their *diagnostics* in source order.

    If any of those is an error, the grammar is only what could be understood.
    """

    def __init__(self, linker: Linker) -> None:
        self._root = linker.root.module
        self._file_numbers = {file.module.source.name: n for n, file in enumerate(linker.files)}
        self._merger = Merger()
        self._directives = self._merger.directives(linker.root)
        self._settings = settings_from(self._directives)
        self.modules = self._merger.modules(linker.root)
        self._rules, self._word_lists = _contents(self.modules)
        self.definitions = gather(self._rules, self._word_lists)
        errors: list[Diagnostic] = []
        self._performance = merge_declarations(
            [each.declarations for each in self.modules], errors, self._sources_with("defaults")
        )
        self.diagnostics = [found for file in linker.files for found in file.module.diagnostics]
        self.diagnostics += linker.errors + self._merger.diagnostics + errors
        #: Whether every statement was understood, so that what seems missing really is.
        self._is_whole = not self.has_errors
        self._leads_to = {head: each.categories for head, each in self.definitions.items()}
        if self._performance:
            for category in self._performance.categories:
                feet = self._performance.feet
                self._leads_to[category] = [*self._leads_to.get(category, ()), *feet]

        declared_start = self._directives.get("start")
        start = declared_start.value if declared_start else self._choose_start()
        # A module that is missing could have held any category, and any share of the weights.
        if not linker.errors:
            damaged = {name for module in self.modules for name in module.damaged}
            self._check_weights(damaged)
            self.diagnostics += name_checks.check_words(
                self.definitions, self._settings.letter_case
            )
            if not errors and damaged.isdisjoint(_DEFINING_KEYWORDS):
                self._check_defined({*self.categories, *damaged}, declared_start)
        if self._is_whole:
            self._check_word_classes()
        if not self.has_errors:
            self._check_reachable(start)
        self.grammar = self._build(start)
        self.diagnostics.sort(key=self._place_of)

    @property
    def has_errors(self) -> bool:
        return any(diagnostic.severity == Severity.ERROR for diagnostic in self.diagnostics)

    @property
    def categories(self) -> Collection[Category]:
        """The categories that have rules or frames."""
        return self._leads_to.keys()

    def _build(self, start: Category) -> Grammar:
        unknown = self._directives.get("unknown")
        return Grammar(
            start,
            tuple(self._rules),
            tuple(self._word_lists),
            self._settings,
            unknown.value if unknown else None,
            tuple(judgement for module in self.modules for judgement in module.judgements),
            self._performance
            and attrs.evolve(
                self._performance,
                default_sources=self._sources_with("defaults"),
                fitted_sources=self._sources_with("override") - {self._root.source},
            ),
        )

    def _sources_with(self, directive: str) -> frozenset[Source]:
        return frozenset(each.source for each in self.modules if directive in each.directives)

    def _place_of(self, diagnostic: Diagnostic) -> tuple[int, int]:
        if not diagnostic.labels:
            return len(self._file_numbers), 0
        span = diagnostic.labels[0].span
        return self._file_numbers.get(span.source.name, 0), span.start

    def _choose_start(self) -> Category:
        """Take the head of the first rule, as NLTK does, in the file where that reaches most."""
        modules = [module for module in self.modules if module.first_head]
        # New weights, in whatever order they are listed, must not change what a sentence is.
        modules = [module for module in modules if "override" not in module.directives] or modules
        modules.sort(key=lambda module: self._file_numbers[module.source.name])
        heads = [module.first_head for module in modules if module.first_head]
        choices = [(head.value, label(head.span), "its rule comes first") for head in heads]
        if self._performance and (categories := self._performance.categories):
            name = next((name for name in categories if name == "S"), categories[0])
            reason = "that is the usual name" if name == "S" else "its frame comes first"
            choices.append((str(name), label(place_of(name)), reason))
        if not choices:
            if self._is_whole:
                title = f"{self._root.source.name} has no rules"
                self.diagnostics.append(Diagnostic(title, hint="a rule looks like S -> NP VP."))
            return ""
        start, labels, reason = max(
            choices, key=lambda choice: len(name_checks.reachable_from(choice[0], self._leads_to))
        )
        if self._is_whole:
            title = f"the start symbol is {start}, because {reason}"
            hint = f"declare it with %start {quote_category(start)}."
            self.diagnostics.append(Diagnostic(title, labels, hint, Severity.NOTE))
        return str(start)

    def _check_weights(self, damaged: Collection[Category]) -> None:
        """Also replace the rules of each category whose repeats or kinds of weight were mended."""
        mended = {
            head: rules
            for head, definition in self.definitions.items()
            if head not in damaged and (rules := check_weights(head, definition, self.diagnostics))
        }
        if mended:
            self._rules = [rule for rule in self._rules if rule.head not in mended]
            self._rules += (rule for rules in mended.values() for rule in rules)
            self._word_lists = [words for words in self._word_lists if words.head not in mended]
            self.definitions |= {head: Definition(rules) for head, rules in mended.items()}

    def _check_defined(self, defined: Collection[Category], start: Directive | None) -> None:
        excused = self._merger.replaced_from_nltk
        self.diagnostics += name_checks.check_defined(self.definitions, defined, excused)
        if start and start.value not in defined:
            title = f"the start symbol {start.value} has no rules"
            hint = suggest_name(start.value, defined) or "give it a rule, or name another category."
            self.diagnostics.append(Diagnostic(title, (Label(start.span),), hint))

    def _check_word_classes(self) -> None:
        unknown = self._directives.get("unknown")
        self.diagnostics += name_checks.check_word_classes(self.definitions, unknown)
        for use, modules in self._merger.open_parts.items():
            part = gather(*_contents(modules))
            self.diagnostics += name_checks.check_same_words(part, self.definitions, use.span)

    def _check_reachable(self, start: Category) -> None:
        """Warn of the root's own categories only: a module may well offer more than is needed."""
        reached = name_checks.reachable_from(start, self._leads_to)
        if reached.issuperset(self.definitions):
            return
        own = gather(self._root.rules, self._root.word_lists)
        if lost := [name for name in own if name not in reached]:
            self.diagnostics.append(name_checks.explain_unreachable(lost, start, own))


def _contents(modules: Sequence[Module]) -> tuple[list[Rule], list[WordList]]:
    rules = [rule for module in modules for rule in module.rules]
    return rules, [word_list for module in modules for word_list in module.word_lists]
