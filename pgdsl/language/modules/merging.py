"""Puts linked modules side by side: inherited settings, prefixes and overriding weights."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress

import attrs

from pgdsl.grammar.diagnostics import Diagnostic, GrammarError, Label, Severity, label
from pgdsl.grammar.rules import Category, Rule, Symbol, Word, WordList
from pgdsl.language.modules.linking import LinkedModule
from pgdsl.language.modules.locating import is_nltk_file
from pgdsl.language.modules.module import Module, Use
from pgdsl.language.syntax.directives import Directive
from pgdsl.language.syntax.rules import rules_of

#: A module counts once for each prefix that it is used under.
MOST_MODULES = 500
_OF_ONE_FILE = ("override", "defaults")


class Merger:
    """Works out what a linked module comes to, and collects the *diagnostics* of doing so."""

    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []
        #: The grammars under a prefix that have their own model of unknown words.
        self.open_parts: dict[Use, list[Module]] = {}
        #: The rules of NLTK files whose weights were replaced. They are still checked leniently.
        self.replaced_from_nltk: set[tuple[Category, tuple[Symbol, ...]]] = set()
        self._directives: dict[LinkedModule, dict[str, Directive]] = {}
        self._module_count = 0

    def directives(self, linked: LinkedModule) -> dict[str, Directive]:
        """Return the module's own ``%`` lines, and for the rest those of the modules it uses."""
        if linked in self._directives:
            return self._directives[linked]
        own = linked.module.directives
        inherited: dict[str, Directive] = {}
        for use, used in linked.used:
            for name, directive in self.directives(used).items():
                if name in own or name in _OF_ONE_FILE or (name == "start" and use.prefix):
                    continue
                if inherited.setdefault(name, directive).value != directive.value:
                    self.diagnostics.append(_disagreement(name, use, inherited[name], directive))
        self._directives[linked] = inherited | own
        return self._directives[linked]

    def modules(self, root: LinkedModule) -> list[Module]:
        """Return each module after those that it uses, and overriding ones after all others."""
        found: dict[tuple[LinkedModule, str | None], list[Module]] = {}
        self._collect(root, found)
        modules = [module for group in found.values() for module in group]
        merged = [module for module in modules if "override" not in module.directives]
        for module in modules:
            if "override" in module.directives:
                merged = [*self._without_rules_of(module, merged), module]
        return merged

    def _collect(
        self, linked: LinkedModule, found: dict[tuple[LinkedModule, str | None], list[Module]]
    ) -> None:
        self._module_count += 1
        if self._module_count > MOST_MODULES:
            raise GrammarError([Diagnostic(f"the grammar has more than {MOST_MODULES} modules")])
        for use, used in linked.used:
            if (used, use.prefix) in found:
                continue
            if use.prefix and any(prefix == use.prefix for _, prefix in found):
                title = f"another grammar already has the prefix {use.prefix}"
                self.diagnostics.append(Diagnostic(title, (Label(use.span),), "choose a new one."))
            elif use.prefix:
                found[used, use.prefix] = self._under_prefix(use, used)
            else:
                self._collect(used, found)
        found[linked, None] = [linked.module]

    def _under_prefix(self, use: Use, used: LinkedModule) -> list[Module]:
        modules = self.modules(used)
        if any(module.declarations for module in modules):
            title = f"{use.name} has frames or topologies, which cannot be put under a prefix"
            self.diagnostics.append(Diagnostic(title, (Label(use.span),), "use it without one."))
        if "unknown" in self.directives(used):
            self.open_parts[use] = modules
        intermediate = self.directives(used).get("intermediate")

        @cache
        def prefixed(category: Category) -> Category:
            # The mark of an intermediate category has to stay in front.
            mark = intermediate.value if intermediate else ""
            mark = mark if category.startswith(mark) else ""
            return f"{mark}{use.prefix}.{category[len(mark) :]}"

        return [_renamed(module, prefixed) for module in modules]

    def _without_rules_of(self, overriding: Module, modules: Sequence[Module]) -> list[Module]:
        listed = (rule for word_list in overriding.word_lists for rule in rules_of(word_list))
        unmatched = {(rule.head, rule.body): rule for rule in (*overriding.rules, *listed)}
        replaced = set(unmatched)
        if not replaced:
            return list(modules)

        def stays(head: Category, body: tuple[Symbol, ...]) -> bool:
            unmatched.pop((head, body), None)
            return (head, body) not in replaced

        def remainder(old: WordList) -> WordList:
            kept = [stays(old.head, (Word(word),)) for word in old.words]
            weights = old.weights and tuple(compress(old.weights, kept))
            return attrs.evolve(old, words=tuple(compress(old.words, kept)), weights=weights)

        for module in modules:
            if is_nltk_file(module.source.name):
                self.replaced_from_nltk |= replaced & {(r.head, r.body) for r in module.rules}
        remaining = [
            attrs.evolve(
                module,
                rules=[rule for rule in module.rules if stays(rule.head, rule.body)],
                word_lists=[left for left in map(remainder, module.word_lists) if left.words],
            )
            for module in modules
        ]
        if unmatched and modules:
            self.diagnostics.append(_overrides_nothing(list(unmatched.values())))
        return remaining


def _renamed(module: Module, rename: Callable[[Category], Category]) -> Module:
    def renamed_rule(rule: Rule) -> Rule:
        body = [rename(symbol) if isinstance(symbol, str) else symbol for symbol in rule.body]
        return attrs.evolve(rule, head=rename(rule.head), body=tuple(body))

    first = module.first_head
    return Module(
        module.source,
        rules=list(map(renamed_rule, module.rules)),
        word_lists=[attrs.evolve(words, head=rename(words.head)) for words in module.word_lists],
        first_head=first and Directive(rename(first.value), first.span),
        damaged=set(map(rename, module.damaged)),
    )


def _disagreement(name: str, use: Use, first: Directive, second: Directive) -> Diagnostic:
    labels = (Label(use.span), Label(first.span), Label(second.span))
    hint = f"settle it with a %{name} line in {use.span.source.name}."
    return Diagnostic(f"two modules disagree about %{name}", labels, hint)


def _overrides_nothing(rules: Sequence[Rule]) -> Diagnostic:
    which = f"{len(rules)} rules override" if len(rules) > 1 else "this rule overrides"
    return Diagnostic(
        f"{which} nothing",
        label(rules[0].span, f"no other file gives {rules[0].head} this rule, so it is added"),
        "if the grammar has changed since these weights were fitted, fit them again.",
        Severity.WARNING,
    )
