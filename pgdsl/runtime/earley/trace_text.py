"""The steps of a trace as lines of plain text, and as rows of a table."""

import math
from collections.abc import Iterator, Sequence
from decimal import MIN_EMIN, Context
from typing import Any

from pgdsl.language.notation import quote_word
from pgdsl.runtime.earley.scores import Cause, Failure
from pgdsl.runtime.earley.traces import Listing, Operation, State, Step
from pgdsl.support.prose import printable

STATES_SHOWN = 10
ROW_COLUMNS = (
    *("token_id", "token", "surprisal", "status", "operation", "state", "head", "dot", "origin"),
    *("forward", "inner", "log_forward", "log_inner", "share", "dropped", "dead_end"),
)
_WORDS_SHOWN = 5
_LOG_SMALLEST_FLOAT = -1000
_PROBLEMS = {
    Cause.IMPOSSIBLE: "impossible here",
    Cause.UNKNOWN_WORD: "not in the grammar",
    Cause.UNFINISHED: "the sentence is unfinished",
    Cause.LOST_TO_BEAM: "lost to the beam",
    Cause.TOO_LONG: "lost to the beam, and too long to parse without one",
}


def step_lines(step: Step, top: int | None = STATES_SHOWN, only: str | None = None) -> list[str]:
    """Return the heading, the *top* states of each operation, and the analyses after them."""
    lines = [heading(step)]
    for operation in Operation:
        lines += state_lines(step, operation, top, only)
    return lines + analysis_lines(step, top, only)


def heading(step: Step) -> str:
    """Return the token with its surprisal and prefix probability, or why it fails."""
    is_end = step.position == len(step.trace.tokens)
    name = "end" if is_end else f"word {step.position + 1}, {quote_word(step.token)}"
    if step.failure:
        return f"{name}: {_problem(step.failure, step.position)}"
    probability = _probability(step.log_prefix_probability)
    kind = "sentence" if is_end else "prefix"
    return f"{name}: {step.surprisal:.3f} bits, {kind} probability {probability}"


def state_lines(
    step: Step,
    operation: Operation,
    top: int | None = STATES_SHOWN,
    only: str | None = None,
    dropped: bool | None = None,
) -> list[str]:
    """Return a table of the states that *operation* makes, or no line if there are none."""
    listing = step.states(operation, top, only, dropped)
    if not listing.total:
        return []
    lines = [f"  {operation:<9}{'forward':>9}{'inner':>11}  from"]
    for state in listing.states:
        weights = f"{_probability(state.log_forward):>16} {_probability(state.log_inner):>10}"
        lines.append(f"    {weights}{state.origin:>6}  {state}{_fate(state)}")
    return lines + _rest(listing, 28)


def analysis_lines(
    step: Step, top: int | None = STATES_SHOWN, only: str | None = None
) -> list[str]:
    """Return a table of the ways to go on after the token, and the words that each has covered."""
    listing = step.analyses(top, only)
    rows = [
        (state.share or 0, f"{state}  over {_covered(step, state)}{_fate(state)}")
        for state in listing.states
    ]
    if step.end_share and only is None:
        rows.append((step.end_share, "the sentence ends"))
    if not rows and not listing.total:
        return []
    rows.sort(key=lambda row: -round(row[0], 9))
    lines = [f"    {_percentage(share):>16}  {text}" for share, text in rows]
    return [f"  analyses {'share':>9}", *lines, *_rest(listing, 22)]


def step_rows(
    step: Step, top: int | None = None, only: str | None = None
) -> Iterator[Sequence[Any]]:
    """Yield rows of `ROW_COLUMNS`: one for the token itself, and then one for each state."""
    status = "ok"
    if step.failure:
        status = Cause.LOST_TO_BEAM if step.failure.lost_at is not None else step.failure.cause
    elif step.position in step.trace.terminals.spelling_costs:
        status = "unknown_class"
    token = (step.position + 1, step.token, step.surprisal, str(status))
    log_prefix = step.log_prefix_probability
    yield (
        *(*token, "token", None, None, None, None),
        *(math.exp2(log_prefix), None, log_prefix, None, step.end_share, None, None),
    )
    listings = {operation.value: step.states(operation, top, only) for operation in Operation}
    for kind, listing in (listings | {"analysis": step.analyses(top, only)}).items():
        for state in listing.states:
            yield (
                *(*token, kind, str(state), state.rule.head, state.dot, state.origin),
                *(state.forward, state.inner, state.log_forward, state.log_inner),
                *(state.share, state.dropped, state.dead_end),
            )


def _problem(failure: Failure, position: int) -> str:
    if failure.position > position:
        where = "the end" if failure.cause is Cause.UNFINISHED else f"word {failure.position + 1}"
        return f"lost to the beam; the grammar itself rejects the sentence at {where}"
    expected = ", ".join(f"{quote_word(token)} ({p:.2g})" for token, p in failure.expected)
    return _PROBLEMS[failure.cause] + f"; could have come: {expected}" * bool(expected)


def _probability(logarithm: float) -> str:
    if logarithm > _LOG_SMALLEST_FLOAT:
        return f"{math.exp2(logarithm):.4g}"
    unlimited = Context(Emin=MIN_EMIN)
    return f"{unlimited.power(2, unlimited.create_decimal(logarithm)):.3e}"


def _percentage(share: float) -> str:
    return "<0.1%" if share < 0.0005 else f"{share:.1%}"


def _fate(state: State) -> str:
    return "  (dropped)" if state.dropped else "  (dead end)" if state.dead_end else ""


def _covered(step: Step, state: State) -> str:
    words = step.trace.tokens[state.origin : step.position + 1]
    if len(words) > _WORDS_SHOWN:
        words = (*words[:2], "...", *words[-2:])
    return printable(f'"{" ".join(words)}"')


def _rest(listing: Listing, indent: int) -> list[str]:
    hidden = listing.total - len(listing.states)
    dropped = listing.dropped - sum(state.dropped for state in listing.states)
    line = f"{'':{indent}}and {hidden:,} more" + f", of which {dropped:,} dropped" * bool(dropped)
    return [line] * bool(hidden)
