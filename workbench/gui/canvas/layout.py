"""Where nodes go when the user does not say."""

from statistics import fmean

from workbench.stream.graph import Graph, NodeId, Point

COLUMN, ROW = 130, 100


def free_spot(graph: Graph, wanted: Point) -> Point:
    """The first place at or below `wanted` that no node or comment covers."""
    x, y = wanted

    def is_taken() -> bool:
        nodes = (placed.position for placed in graph.nodes.values())
        notes = ((*comment.position, *comment.size) for comment in graph.comments.values())
        return any(abs(x - left) < COLUMN * 0.7 and abs(y - top) < ROW * 0.8 for left, top in nodes) or any(
            left - 30 < x < left + width + 30 and top - 50 < y < top + height + 30
            for left, top, width, height in notes
        )

    while is_taken():
        y += ROW
    return x, y


def tidy(graph: Graph) -> dict[NodeId, Point]:
    """Columns by distance from the sources, each node level with its input where there is room."""
    if not graph.nodes:
        return {}
    columns: dict[NodeId, int] = {}
    for node_id in graph.order:
        columns[node_id] = max((columns[each] + 1 for each in graph.inputs(node_id)), default=0)

    def from_the_top(ids: list[NodeId]) -> list[NodeId]:
        return sorted(ids, key=lambda each: graph.nodes[each].position[::-1])

    rows: dict[NodeId, int] = {}
    taken: set[tuple[int, int]] = set()
    pending = from_the_top([each for each in graph.nodes if not columns[each]])[::-1]
    lowest = -1
    while pending:
        node_id = pending.pop()
        inputs = graph.inputs(node_id)
        if node_id in rows or any(each not in rows for each in inputs):
            continue
        row = int(fmean(rows[each] for each in inputs)) if inputs else lowest + 1
        if (columns[node_id], row) in taken:
            row = lowest + 1
        rows[node_id], lowest = row, max(lowest, row)
        taken.add((columns[node_id], row))
        pending += from_the_top(graph.outputs(node_id))[::-1]
    left, top = (min(placed.position[axis] for placed in graph.nodes.values()) for axis in (0, 1))
    return {each: (left + columns[each] * COLUMN, top + rows[each] * ROW) for each in graph.nodes}
