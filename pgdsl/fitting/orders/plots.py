"""Observed against predicted shares of orders, one panel for each condition."""

import math
import textwrap
from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from pgdsl.drawing.plots import COLOURS, saved_figure
from pgdsl.errors import InputError
from pgdsl.fitting.orders.agreement import Agreement
from pgdsl.fitting.orders.observations.data import Condition, ValueKind
from pgdsl.io.files import StrPath

MAX_PANELS = 100
#: A condition with more orders than this is a scatter plot, since their names would not fit.
_MAX_NAMED_ORDERS = 24
_PANELS_PER_ROW = 4
_TITLE_WIDTH = 32


def plot_orders(path: StrPath, *agreements: Agreement) -> None:
    """Save the figure for a fit's ``agreement``, and for any predictions, each on new rows."""
    counts = [len(agreement.data.conditions) for agreement in agreements]
    if sum(counts) > MAX_PANELS:
        raise InputError(f"a figure holds {MAX_PANELS} conditions, not {sum(counts)}")
    sizes = [len(each.orders) for agreement in agreements for each in agreement.data.conditions]
    most = max((size for size in sizes if size <= _MAX_NAMED_ORDERS), default=10)
    longest = max(len(each.spellings[0]) for a in agreements for each in a.data.conditions)
    panel_width, panel_height = 2.4 + 0.04 * min(longest, 50), max(1.9, 1.0 + 0.2 * most)
    columns = _panels_in_a_row(max(counts), panel_height / panel_width)
    rows = [math.ceil(count / columns) for count in counts]
    heights = [0.5 + count * panel_height for count in rows]
    width = max(6.0, columns * panel_width)
    with saved_figure(path, width=width, height=sum(heights) + 0.3) as figure:
        parts = figure.subfigures(len(rows), squeeze=False, height_ratios=heights)[:, 0]
        for part, agreement, count, row_count in zip(parts, agreements, counts, rows, strict=True):
            correlation = "" if math.isnan(agreement.r) else f": r = {agreement.r:.3f}"
            part.suptitle(f"{Path(agreement.data.name).name}{correlation}", fontsize="medium")
            for number in range(count):
                _draw_condition(part.add_subplot(row_count, columns, number + 1), agreement, number)
        handles = {
            label: handle
            for axes in figure.axes
            for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        figure.legend(handles.values(), handles, loc="outside lower center", ncols=2)


def _panels_in_a_row(count: int, panel_shape: float) -> int:
    """Return as many as make the figure about half as wide again as high, in even rows."""
    most = min(_PANELS_PER_ROW, math.ceil(math.sqrt(1.5 * count * panel_shape)))
    return math.ceil(count / math.ceil(count / most))


def _draw_condition(axes: Axes, agreement: Agreement, number: int) -> None:
    data = agreement.data
    condition, cells = data.conditions[number], data.condition_of == number
    observed, predicted = agreement.observed[cells], agreement.predicted[cells]
    remarks = []
    if data.values is ValueKind.COUNTS:
        remarks.append(f"n = {data.cell_values()[0][cells].sum():,.0f}")
    if np.isnan(predicted).all():
        remarks.append("not determined by the fit")
    title = [*textwrap.wrap(condition.name, _TITLE_WIDTH), *remarks]
    axes.set_title("\n".join(title), fontsize="small")
    axes.tick_params(labelsize="small")
    if len(observed) > _MAX_NAMED_ORDERS:
        axes.axline((0, 0), slope=1, color="0.7", linewidth=1)
        axes.plot(predicted, observed, ".", color=COLOURS[0], rasterized=True)
        axes.set(xlabel="predicted share", ylabel="observed share")
        return
    places = np.arange(len(observed))
    axes.barh(places, observed, height=0.7, color=COLOURS[5], label="observed")
    axes.plot(predicted, places, "D", color=COLOURS[1], clip_on=False, label="predicted")
    # Panels with as many orders share a scale, so that they can be compared.
    alike = np.bincount(data.condition_of)[data.condition_of] == len(observed)
    largest = np.nanmax([0.01, *agreement.observed[alike], *agreement.predicted[alike]])
    axes.set(xlim=(0, 1.08 * largest), ylim=(len(places) - 0.4, -0.6))
    axes.set_xlabel("share", fontsize="small")
    axes.set_yticks(places, _short_spellings(condition))


def _short_spellings(condition: Condition) -> list[str]:
    """Return the orders without the values in brackets that the title already gives."""
    if "[" not in condition.name or "[" not in condition.spellings[0]:
        return list(condition.spellings)
    uses = Counter(kind.label for kind in set(condition.kinds))
    return [
        " ".join(str(kind if uses[kind.label] > 1 else kind.label) for kind in order)
        for order in condition.orders
    ]
