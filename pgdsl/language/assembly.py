"""Joins linked modules into one checked grammar."""

from collections.abc import Collection, Sequence

from pgdsl.grammar.diagnostics import Diagnostic, Label, Severity
from pgdsl.grammar.grammar import Grammar
from pgdsl.grammar.rules import Category, Rule, WordList
from pgdsl.language import name_checks
from pgdsl.language.definitions import gather
from pgdsl.language.directives import Directive, settings_from
from pgdsl.language.linking import Linker
from pgdsl.language.merging import Merger
from pgdsl.language.modules import Module
from pgdsl.language.notation import quote_category
from pgdsl.language.weight_checks import check_weights
from pgdsl.support.errors import suggest_name


class Assembly:
    """The *grammar* that the linker's files make, and their *diagnostics* in source order.

    If any of those is an error, the grammar is only what could be understood.
    """

    def __init__(self, linker: Linker) -> None:
        self._root = linker.root.module
        merger = Merger()
        directives = merger.directives(linker.root)
        settings = settings_from(directives)
        self.modules = merger.modules(linker.root)
        self.diagnostics = [error for module in linker.modules for error in module.diagnostics]
        self.diagnostics += linker.errors + merger.diagnostics
        rules, word_lists = _contents(self.modules)
        self.definitions = gather(rules, word_lists)
        damaged = {name for module in self.modules for name in module.damaged}
        is_whole = not self.diagnostics or all(
            d.severity != Severity.ERROR for d in self.diagnostics
        )

        defined = self.definitions.keys() | damaged
        start = directives.get("start") or self._choose_start(is_whole)
        # A module that is missing could have held any category, and any share of the weights.
        mended = {}
        if not linker.errors:
            self.diagnostics += name_checks.check_defined(self.definitions, defined)
            self.diagnostics += name_checks.check_words(self.definitions, settings.letter_case)
            for head, definition in self.definitions.items():
                if head not in damaged and (
                    new := check_weights(head, definition, self.diagnostics)
                ):
                    mended[head] = new
            if start and start.value not in defined:
                self.diagnostics.append(_undefined_start(start, defined))
        if is_whole:
            unknown = directives.get("unknown")
            self.diagnostics += name_checks.check_word_classes(self.definitions, unknown)
            for use, modules in merger.open_parts.items():
                part = gather(*_contents(modules))
                self.diagnostics += name_checks.check_same_words(part, self.definitions, use.span)
        if start and not self.has_errors:
            self._check_reachable(start.value)
        if mended:
            rules = [rule for rule in rules if rule.head not in mended]
            rules += (rule for new in mended.values() for rule in new)
            word_lists = [words for words in word_lists if words.head not in mended]
        self.grammar = Grammar(
            start.value if start else "",
            tuple(rules),
            tuple(word_lists),
            settings,
            directives["unknown"].value if "unknown" in directives else None,
            tuple(judgement for module in self.modules for judgement in module.judgements),
        )
        _sort_by_place(self.diagnostics, linker.modules)

    @property
    def has_errors(self) -> bool:
        return any(diagnostic.severity == Severity.ERROR for diagnostic in self.diagnostics)

    def _choose_start(self, is_whole: bool) -> Directive | None:
        """Take the head of the first rule, as NLTK does, in the file where that reaches most."""
        root_first = sorted(self.modules, key=lambda module: module.source is not self._root.source)
        heads = [module.first_head for module in root_first if module.first_head]
        if not heads:
            if is_whole:
                title = f"{self._root.source.name} has no rules"
                self.diagnostics.append(Diagnostic(title, hint="a rule looks like S -> NP VP."))
            return None
        start = max(
            heads, key=lambda h: len(name_checks.reachable_from([h.value], self.definitions))
        )
        if is_whole:
            title = f"the start symbol is {start.value}, because its rule comes first"
            hint = f"declare it with %start {quote_category(start.value)}."
            self.diagnostics.append(Diagnostic(title, (Label(start.span),), hint, Severity.NOTE))
        return start

    def _check_reachable(self, start: Category) -> None:
        """Warn of the root's own categories only: a module may well offer more than is needed."""
        reached = name_checks.reachable_from([start], self.definitions)
        if reached.issuperset(self.definitions):
            return
        own = gather(self._root.rules, self._root.word_lists)
        if lost := [name for name in own if name not in reached]:
            self.diagnostics.append(name_checks.explain_unreachable(lost, start, self.definitions))


def _contents(modules: Sequence[Module]) -> tuple[list[Rule], list[WordList]]:
    rules = [rule for module in modules for rule in module.rules]
    return rules, [word_list for module in modules for word_list in module.word_lists]


def _undefined_start(start: Directive, defined: Collection[Category]) -> Diagnostic:
    hint = suggest_name(start.value, defined) or "give it a rule, or name another category."
    return Diagnostic(f"the start symbol {start.value} has no rules", (Label(start.span),), hint)


def _sort_by_place(diagnostics: list[Diagnostic], modules: Sequence[Module]) -> None:
    files = {module.source.name: position for position, module in enumerate(modules)}

    def place(diagnostic: Diagnostic) -> tuple[int, int]:
        if not diagnostic.labels:
            return len(files), 0
        span = diagnostic.labels[0].span
        return files.get(span.source.name, 0), span.start

    diagnostics.sort(key=place)
