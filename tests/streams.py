"""Small tables and streams for tests."""

import numpy as np
import pandas as pd

from workbench.data.fields import Role
from workbench.data.table import Table
from workbench.nodes.sources import source_for
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.stream.node import Context
from workbench.stream.runner import Runner
from workbench.stream.stream import Stream


def customers(rows=300, seed=0):
    """`buys` follows age and region, with a tenth flipped; `spend` follows age."""
    random = np.random.default_rng(seed)
    age = random.integers(18, 70, rows)
    region = random.choice(["north", "south", "西部"], rows)
    buys = ((age > 40) & (region != "south")) ^ (random.random(rows) < 0.1)
    spend = np.round(np.where(age > 40, 100, 20) + random.normal(0, 5, rows), 2)
    return pd.DataFrame({"age": age, "region": region, "spend": spend, "buys": np.where(buys, "yes", "no")})


def noise(rows, fields, rare=0.5, seed=0):
    """`y` has nothing to do with `x0`, `x1` and so on."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, fields))).add_prefix("x")
    return frame.assign(y=np.where(random.permutation(rows) < rows * rare, "a", "b"))


def target(name, **changes):
    return TypeNode(edits=(FieldEdit(name=name, role=Role.TARGET, **changes),))


def through(frame, *nodes):
    """The table of a frame, or of a dict of columns, after these nodes."""
    table = Table.from_frame(pd.DataFrame(frame))
    for node in nodes:
        table = node.run([table], Context()).table
    return table


def csv_source(frame, path):
    frame.to_csv(path, index=False)
    return source_for(path)


def chain(*nodes):
    """A stream of these nodes in a row, and their ids."""
    stream, ids = Stream(), []
    for node in nodes:
        ids.append(stream.add(node, after=ids[-1] if ids else None))
    return stream, ids


def last_status(*nodes):
    stream, ids = chain(*nodes)
    statuses = Runner().run(stream.graph)
    return next((status for status in statuses.values() if status.error), statuses[ids[-1]])


def last_result(*nodes):
    status = last_status(*nodes)
    if status.error:
        raise status.error
    return status.result
