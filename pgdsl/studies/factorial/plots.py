"""The four plots of an analysis. Bars are 95% intervals over items."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from math import ceil
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pgdsl.drawing.plots import COLOURS, MARKERS, saved_figure
from pgdsl.errors import InputError
from pgdsl.io.files import StrPath
from pgdsl.parsing.scores import END_OF_SENTENCE
from pgdsl.studies.factorial.cells import STIMULUS
from pgdsl.studies.factorial.designs import Measurements, describe_labels
from pgdsl.studies.factorial.statistics import Estimate, estimate_mean

MAX_PANELS = 36
_MOST_TICKS = 30
#: The most wordings of one place that a profile shows, and the fewest characters to cut one to.
_MOST_WORDINGS, _SHORTEST_WORDING = 4, 10
_CHARACTERS_AN_INCH = 12


@contextmanager
def _panels(
    path: StrPath, titles: Sequence[str], x: str, y: str, width: float = 3.4
) -> Iterator[list[Axes]]:
    """Yield one panel for each title. They share their y axis, their labels and a legend."""
    if len(titles) > MAX_PANELS:
        raise InputError(f"the plot would have {len(titles)} panels; the limit is {MAX_PANELS}")
    columns = 2 if len(titles) == 4 else min(len(titles), 3)
    rows = ceil(len(titles) / columns)
    with saved_figure(path, width=max(6, width * columns), height=1.2 + 2.8 * rows) as figure:
        panels: list[Axes] = []
        for number, title in enumerate(titles, 1):
            panels.append(
                figure.add_subplot(rows, columns, number, sharey=next(iter(panels), None))
            )
            panels[-1].set_title(title, fontsize="medium")
            if number > len(titles) - columns:
                panels[-1].set_xlabel(x)
            if (number - 1) % columns == 0:
                panels[-1].set_ylabel(y)
        yield panels
        for panel in panels:
            if not panel.containers:
                panel.set_xticks([])
                panel.text(0.5, 0.5, "no items", ha="center", transform=panel.transAxes)
        _add_legend(figure, panels)


def _add_legend(figure: Figure, panels: Sequence[Axes]) -> None:
    series: dict[str, Any] = {str(b.get_label()): b for panel in panels for b in panel.containers}
    if names := [name for name in series if name and not name.startswith("_container")]:
        # A marker takes up nine characters.
        fitting = int(_CHARACTERS_AN_INCH * figure.get_figwidth()) // (max(map(len, names)) + 9)
        handles = [series[name] for name in names]
        figure.legend(handles, names, loc="outside upper center", ncols=max(1, fitting))


def _draw_series(
    panel: Axes, ticks: Sequence[str], series: Mapping[str, Sequence[Estimate]], styles: int = 0
) -> None:
    """Draw a line for each of *series*. Colours repeat after *styles* lines, with other dashes."""
    styles = styles or len(COLOURS)
    for number, (name, estimates) in enumerate(series.items()):
        mean, lower, upper = np.array([estimate[:3] for estimate in estimates]).T
        dodge = (number - (len(series) - 1) / 2) * min(0.05, 0.4 / len(series))
        panel.errorbar(
            np.arange(len(ticks)) + dodge,
            mean,
            yerr=[mean - lower, upper - mean],
            label=name,
            color=COLOURS[number % styles % len(COLOURS)],
            linestyle=("-", "--", ":", "-.")[number // styles % 4],
            marker=MARKERS[number // styles % len(MARKERS)],
            markersize=4,
            elinewidth=1,
        )
    _label_ticks(panel, ticks)


def _label_ticks(panel: Axes, ticks: Sequence[str]) -> None:
    step = ceil(len(ticks) / _MOST_TICKS) or 1
    shown = ticks[::step]
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    longest = max((len(line) for tick in shown for line in tick.split("\n")), default=0)
    is_crowded = longest > 2 and len(shown) * longest > _room(panel)
    panel.set_xticks(range(0, len(ticks), step), shown, **(slant if is_crowded else {}))
    panel.set_xlim(-0.4, len(ticks) - 0.6)


def _room(panel: Axes) -> float:
    """Return how many characters fit along the x axis."""
    columns = spec.get_gridspec().ncols if (spec := panel.get_subplotspec()) else 1
    return _CHARACTERS_AN_INCH * (panel.figure.bbox.width / panel.figure.dpi / columns - 0.7)


def _quantity(measured: Measurements, prefix: str = "") -> str:
    design = measured.design
    name = f"{prefix}{'mean ' * (design.aggregate == 'mean')}{design.measure}"
    return f"{name} ({measured.unit})" if measured.unit else name


def plot_profile(measured: Measurements, path: StrPath) -> None:
    """Plot the measure along the whole sentence, with a line for each condition."""
    if measured.axis is None:
        raise InputError("a profile needs a column called region, offset or position")
    rows = measured.rows.filter(~pl.col("end") | measured.design.eos).with_columns(
        place=pl.when("end").then(pl.lit(END_OF_SENTENCE)).otherwise("place")
    )
    places = rows["place"].unique(maintain_order=True).to_frame()
    if measured.axis != "region":
        places = places.sort(pl.col("place").cast(pl.Float64, strict=False), nulls_last=True)
    panels: dict[str, pl.DataFrame] = {}
    for block in measured.blocks:
        labels = {name: label for name, label in block.labels.items() if name != measured.axis}
        in_block = pl.col("block") == "\0".join(block.labels.values())
        is_kept = in_block.any().over(STIMULUS) & pl.col("item").is_in(block.items)
        panels.setdefault(describe_labels(labels), rows.filter(is_kept))
    # A single panel has room for the words of an example to stand upright.
    width = 8 if len(panels) == 1 and (rows["shown"] != "").any() else 4.4
    with _panels(path, list(panels), measured.axis, _quantity(measured), width) as axes:
        for panel, own in zip(axes, panels.values(), strict=True):
            _draw_profile(panel, measured, own, places["place"].to_list())


def _draw_profile(
    panel: Axes, measured: Measurements, rows: pl.DataFrame, places: list[str]
) -> None:
    value = pl.when(pl.first("end")).then(pl.sum("value")).otherwise(measured.combination)
    cells = rows.group_by("condition", "place", "item").agg(pl.col("is_scored").any(), value=value)
    cells = cells.filter(pl.col("value").is_finite(), "is_scored")
    # Towards the edges only the longest items are left, and their mean says little.
    cells = cells.filter(2 * pl.len().over("condition", "place") >= rows["item"].n_unique())
    groups = {
        key: own["value"].sort().to_numpy() for key, own in cells.group_by("condition", "place")
    }
    ticks = [place for place in places if any(place == key[1] for key in groups)]
    series = {
        " ".join(levels): [estimate_mean(groups.get((index, tick), np.empty(0))) for tick in ticks]
        for index, levels in enumerate(measured.conditions)
    }
    if not ticks:
        return
    item, wordings = _example(rows.filter(pl.col("place").is_in(ticks)))
    if wordings and panel.get_xlabel():
        panel.set_xlabel(f"{measured.axis}, with the words of item {item}")
    labels = _tick_labels(ticks, wordings, _room(panel))
    _draw_series(panel, labels, series, _lines_per_level(measured))


def _example(rows: pl.DataFrame) -> tuple[str, dict[str, list[str]]]:
    """Return the first item that has the most places, and its conditions' words at each place."""
    rows = rows.filter(~pl.col("end"), pl.col("shown") != "")
    if rows.is_empty():
        return "", {}
    places = pl.col("place").n_unique().over("item")
    item = rows.filter(places == places.max())["item"][0]
    words = rows.filter(pl.col("item") == item).sort("condition", "order")
    texts = words.group_by("place", "condition", *STIMULUS, maintain_order=True).agg(
        pl.col("shown").str.join(" ")
    )
    wordings = texts.group_by("place").agg(pl.col("shown").unique(maintain_order=True))
    return item, dict(wordings.rows())


def _tick_labels(ticks: list[str], wordings: Mapping[str, list[str]], room: float) -> list[str]:
    """Put the words below their places. Where there is no *room*, they go on one line to slant."""
    each = int(room / len(ticks)) - 1
    longest = max((len(text) for own in wordings.values() for text in own), default=0)
    if each < min(longest, _SHORTEST_WORDING):
        return [
            f"{tick}: {_shortened(' / '.join(own), 2 * _SHORTEST_WORDING)}" if own else tick
            for tick, own in zip(ticks, map(wordings.get, ticks), strict=True)
        ]
    labels = []
    for tick in ticks:
        lines = [_shortened(text, each) for text in wordings.get(tick, [])]
        if len(lines) > _MOST_WORDINGS:
            lines[_MOST_WORDINGS - 1 :] = ["…"]
        labels.append("\n".join([tick, *lines]))
    return labels


def _shortened(text: str, length: int) -> str:
    """Leave out the middle, since conditions tend to differ at an end."""
    return text if len(text) <= length else f"{text[: (length - 1) // 2]}…{text[-(length // 2) :]}"


def _lines_per_level(measured: Measurements) -> int:
    """Return how many conditions each level of the first factor has; 0 if it is the only factor."""
    first, *others = measured.factors.values()
    return len(measured.conditions) // len(first) if others else 0


def plot_interaction(measured: Measurements, path: StrPath) -> None:
    """Plot the condition means: the first factor along the axis, a line for each of the rest."""
    (factor, levels), *others = measured.factors.items()
    lines = [" ".join(setting) for setting in product(*(kept for _, kept in others))]
    titles = [describe_labels(block.labels) for block in measured.blocks]
    with _panels(path, titles, factor, _quantity(measured)) as panels:
        for panel, block in zip(panels, measured.blocks, strict=True):
            estimates = [estimate_mean(column) for column in block.values.T]
            series = {name: estimates[index :: len(lines)] for index, name in enumerate(lines)}
            _draw_series(panel, levels, series)


def _series_name(names: Sequence[str], labels: Sequence[str]) -> str:
    """Return a name such as ``S: ambiguous - control``. The contrast is the last of *labels*."""
    settings = describe_labels(dict(zip(names[:-1], labels[:-1], strict=True)))
    return f"{settings}: {labels[-1]}" if settings else labels[-1]


def _by_panel(rows: pl.DataFrame, per: list[str]) -> dict[str, pl.DataFrame]:
    blocks = rows.group_by(per or pl.lit(""), maintain_order=True)
    return {describe_labels(dict(zip(per, key, strict=False))): own for key, own in blocks}


def plot_items(measured: Measurements, effects: pl.DataFrame, path: StrPath) -> None:
    """Plot each item's effect: against its human effect if it has one, or else by item."""
    names = [*list(measured.factors)[1:], "contrast"]
    parts = _by_panel(effects, list(measured.blocks[0].labels))
    items = effects["item"].unique(maintain_order=True).to_list()
    model = _quantity(measured, "effect on ")
    axes = (model, "human effect") if "human_effect" in effects else ("item", model)
    with _panels(path, list(parts), *axes, width=4) as panels:
        for panel, part in zip(panels, parts.values(), strict=True):
            panel.axhline(0, color="0.7", linewidth=0.8)
            for number, (key, own) in enumerate(part.group_by(names, maintain_order=True)):
                x, y = own["effect"], own.get_column("human_effect", default=None)
                if y is None:
                    x, y = own["item"].replace_strict(items, range(len(items))), x
                    _label_ticks(panel, items)
                panel.errorbar(
                    x.to_numpy(),
                    y.to_numpy(),
                    fmt=MARKERS[number % len(MARKERS)],
                    markersize=4,
                    label=_series_name(names, key),
                )


def plot_beam(measured: Measurements, contrasts: pl.DataFrame, path: StrPath) -> None:
    """Plot each contrast against the width of the beam."""
    per = list(measured.blocks[0].labels)
    if not per or per[0].casefold() != "beam":
        raise InputError(
            "this plot needs several beam widths", hint="run with --beam 4,8,16,exact."
        )
    beam, names = per.pop(0), [*list(measured.factors)[1:], "contrast"]
    order = pl.first().cast(pl.Float64, strict=False)
    widths = contrasts.select(beam).unique().sort(order, nulls_last=True)
    parts = _by_panel(contrasts, per)
    with _panels(path, list(parts), "beam width", _quantity(measured, "effect on ")) as panels:
        for panel, part in zip(panels, parts.values(), strict=True):
            series = {}
            for key, own in part.group_by(names, maintain_order=True):
                ordered = widths.join(own, on=beam, how="left", maintain_order="left")
                numbers = ordered.select("effect", "lower", "upper", "t", "p").to_numpy()
                series[_series_name(names, key)] = [Estimate(*row) for row in numbers]
            panel.axhline(0, color="0.7", linewidth=0.8)
            counts = dict(part.select(beam, "items").rows())
            _draw_series(panel, [f"{w}\nn = {counts.get(w, 0)}" for w in widths[beam]], series)
