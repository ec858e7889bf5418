"""Strongly connected components, and the order in which to solve them."""

import heapq
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph, csr_array

from pgdsl.compute.arrays import Flags, Integers, starts_from_rows, take_rows

#: Once a graph has this share of all edges, the order of its nodes makes little difference.
_DENSE_SHARE = 0.7


class Components(NamedTuple):
    """For each node: its component, and whether it lies on a cycle.

    A node's *height* is 0 if no edge leaves its component, else above that of all it leads to.
    """

    numbers: Integers
    heights: Integers
    cyclic: Flags


def find_components(node_count: int, sources: Integers, targets: Integers) -> Components:
    """Return the strongly connected components of the graph with these edges."""
    graph = _graph(node_count, sources, targets)
    count, numbers = csgraph.connected_components(graph, connection="strong")
    upper, lower = (numbers[nodes] for nodes in graph.nonzero())
    inside = upper == lower
    cyclic = np.zeros(count, dtype=bool)
    cyclic[upper[inside]] = True

    upper, lower = upper[~inside], lower[~inside]
    parents = upper[np.argsort(lower)]
    parent_starts = starts_from_rows(lower, count)
    open_edges = np.bincount(upper, minlength=count)
    heights = np.zeros(count, dtype=np.int64)
    ready, height = np.flatnonzero(open_edges == 0), 0
    while len(ready):
        heights[ready] = height
        above = parents[take_rows(parent_starts, ready)[1]]
        np.subtract.at(open_edges, above, 1)
        ready, height = np.unique(above[open_edges[above] == 0]), height + 1
    return Components(numbers, heights[numbers], cyclic[numbers])


def find_reachable(node_count: int, sources: Integers, targets: Integers, root: int) -> Flags:
    """Return which nodes a path from *root* reaches."""
    graph = _graph(node_count, sources, targets)
    reachable = np.zeros(node_count, dtype=bool)
    reachable[csgraph.breadth_first_order(graph, root, return_predecessors=False)] = True
    return reachable


def rank_for_elimination(
    node_count: int, sources: Integers, targets: Integers, chosen: Flags
) -> Integers:
    """Return each *chosen* node's place in an order of elimination that keeps factors sparse.

    Next is always the node with the fewest paths through it (Markowitz's rule).
    """
    among = _graph(node_count, sources, targets)[chosen][:, chosen]
    children, parents = (
        [set(row) - {node} for node, row in enumerate(graph.tolil().rows)]
        for graph in (among, among.T)
    )

    def paths_through(node: int) -> int:
        return len(parents[node]) * len(children[node])

    count = len(children)
    queue = sorted((paths_through(node), node) for node in range(count))
    ranks, left = np.full(count, count), count
    while left:
        paths, node = heapq.heappop(queue)
        if ranks[node] < count or paths != paths_through(node):
            continue
        if paths > _DENSE_SHARE * left**2:
            break
        ranks[node], left = count - left, left - 1
        for own, others in ((children, parents), (parents, children)):
            for neighbour in others[node]:
                own[neighbour] |= own[node]
                own[neighbour] -= {node, neighbour}
        for neighbour in parents[node] | children[node]:
            heapq.heappush(queue, (paths_through(neighbour), neighbour))
    return ranks


def group_positions(keys: Integers) -> list[Integers]:
    """Return the positions of each distinct key, the least key first."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


def _graph(node_count: int, sources: Integers, targets: Integers) -> "csr_array[np.float64]":
    return csr_array((np.ones(len(sources)), (sources, targets)), shape=(node_count, node_count))
