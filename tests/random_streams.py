"""Seeded random streams. Each source record carries a label in a field that no node touches."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd

from tests.preparing import Given
from tests.streams import target
from workbench.data.fields import Level, Role, Storage
from workbench.errors import WorkbenchError
from workbench.nodes.aggregate import AggregateNode, Summary
from workbench.nodes.append import AppendNode
from workbench.nodes.balance import BalanceNode
from workbench.nodes.binning import BinningNode
from workbench.nodes.derive import DeriveNode
from workbench.nodes.feature_selection import FeatureSelectionNode
from workbench.nodes.filler import FillerNode
from workbench.nodes.filter import FilterNode
from workbench.nodes.merge import MergeNode
from workbench.nodes.partition import PartitionNode
from workbench.nodes.reclassify import ReclassifyNode
from workbench.nodes.records import DistinctNode, SampleNode, SortKey, SortNode
from workbench.nodes.scaling import NormalizeNode, PcaNode
from workbench.nodes.select import SelectNode
from workbench.nodes.type import FieldEdit, TypeNode
from workbench.stream.runner import Runner
from workbench.stream.stream import Stream

KEYS = {"orders": "id", "profiles": "id", "regions": "region", "offers": "region"}
NUMBERS = {
    "customers": ("age", "income"),
    "orders": ("amount",),
    "profiles": ("score",),
    "regions": ("area",),
    "offers": ("price",),
}


@cache
def sources(seed):
    """Customers have the target. They match orders 1:n, profiles 1:1, regions n:1 and offers n:m."""
    random = np.random.default_rng(seed)
    frames = {
        "customers": {
            "id": np.arange(60),
            "region": random.choice(list("abcd"), 60),
            "kind": random.choice(list("pqr"), 60),
            "buys": random.choice(["yes", "no"], 60, p=[0.3, 0.7]),
        },
        "orders": {"id": random.integers(5, 66, 130)},
        "profiles": {"id": random.permutation(66)[:55]},
        "regions": {"region": list("ebca")},
        "offers": {"region": list("abeacbc")},
    }
    for name, columns in frames.items():
        frames[name] = frame = pd.DataFrame(columns)
        for number in NUMBERS[name]:
            frame[number] = np.where(random.random(len(frame)) < 0.15, np.nan, random.normal(size=len(frame)))
        frame[f"#{name}"] = [f"{name} {row}" for row in range(len(frame))]
    return frames


def labels(table):
    """What each record was made from: its source records, and its way through each Append."""
    names = sorted(name for name in table.schema.names if name.startswith("#"))
    return [*table.frame[names].astype(object).fillna("").itertuples(index=False, name=None)]


@dataclass
class Plan:
    """Each line is a node or a source's name, and the lines that feed it."""

    lines: list = field(default_factory=list)
    runner: Runner = field(default_factory=Runner)

    def result(self, *nodes, data=None, line=-1):
        stream, ids, data = Stream(), [], data or sources(0)
        for node, inputs in self.lines:
            ids.append(stream.add(Given(frame=data[node]) if isinstance(node, str) else node))
            for each in inputs:
                stream.link(ids[each], ids[-1])
        last = ids[line]
        for node in nodes:
            last = stream.add(node, after=last)
        statuses = self.runner.run(stream.graph, [last])
        for status in statuses.values():
            if status.error:
                raise status.error
        return statuses[last].result

    def add(self, node, *inputs):
        self.lines.append((node, inputs))
        return len(self.lines) - 1

    def has(self, kind):
        return any(isinstance(node, kind) for node, _inputs in self.lines)

    def __str__(self):
        def text(node):
            return node if isinstance(node, str) else (node.key, node.model_dump(exclude_defaults=True))

        return "\n".join(f"{at} {inputs} {text(node)}" for at, (node, inputs) in enumerate(self.lines))


class Planner:
    def __init__(self, seed):
        self.random, self.plan = np.random.default_rng(seed), Plan()

    def pick(self, choices):
        return list(choices)[self.random.integers(len(choices))]

    def whole(self):
        typed, end = self.random.random() < 0.8, self.source("customers")
        end = self.prepared(self.plan.add(target("buys"), end) if typed else end, 2)
        if self.random.random() < 0.2:
            end = self.forked(end)
        for joint in self.random.permutation([*KEYS, "append", "append", "totals"])[
            : self.random.integers(4)
        ]:
            end = self.prepared(self.appended(end) if joint == "append" else self.merged(end, str(joint)), 3)
        if self.random.random() < 0.1:
            end = self.prepared(self.grouped(end), 2)
        self.plan.add(target("buys"), end)
        return self.plan

    def forked(self, end):
        """The fields are divided between two branches, which meet again."""
        names = [name for name in self.plan.result(line=end).table.schema.names if name != "id"]
        moved = [name for name in names if name not in ("buys", "#customers") and self.random.random() < 0.5]
        stay = [name for name in names if name not in moved]
        branches = [self.plan.add(FilterNode(drop=tuple(dropped)), end) for dropped in (moved, stay)]
        return self.plan.add(MergeNode(by=("id",)), *branches[:: self.pick([1, -1])])

    def grouped(self, end):
        table = self.plan.result(line=end).table
        by = tuple(name for name in ("#customers", "buys", "Partition") if name in table.schema)
        return self.plan.add(AggregateNode(by=by, summaries=(Summary(field=self.number(table)),)), end)

    def source(self, name):
        aside = (each for each in sources(0)[name] if each == "id" or each.startswith("#"))
        edits = tuple(FieldEdit(name=each, role=Role.NONE) for each in aside)
        return self.plan.add(TypeNode(edits=edits), self.plan.add(name))

    def merged(self, end, name):
        if name == "totals":
            orders = self.plan.add(FillerNode(fields=("amount",)), self.source("orders"))
            other = self.plan.add(AggregateNode(by=("id",), summaries=(Summary(field="amount"),)), orders)
        else:
            other = self.prepared(self.source(name), 2)
        join = self.pick(["left", "inner", "full"] * 3 + ["anti"] * (name == "profiles"))
        inputs = (end, other) if join == "anti" or self.random.random() < 0.7 else (other, end)
        return self.plan.add(MergeNode(by=(KEYS.get(name, "id"),), join=join), *inputs)

    def appended(self, end):
        branches = [self.plan.add(self.moving(self.plan.result(line=end).table), end) for _side in range(2)]
        return self.plan.add(AppendNode(tag=f"#input {end}"), *branches)

    def prepared(self, end, most):
        for _count in range(self.random.integers(most + 1)):
            table = self.plan.result(line=end).table
            node = self.pick([self.moving, self.writing, self.writing, self.dividing])(table)
            end = self.plan.add(node, end)
            try:
                self.plan.result()
            except WorkbenchError:
                (end,) = self.plan.lines.pop()[1]
        return end

    def number(self, table):
        inputs = table.schema.with_role(Role.INPUT)
        names = [each.name for each in inputs if each.level is Level.CONTINUOUS]
        return self.pick(names or [each.name for each in table.schema if each.storage is Storage.REAL])

    def moving(self, table):
        name = self.number(table)
        middle = np.nan_to_num(table.frame[name].quantile(0.7)) + 1e-6  # no record sits on the threshold
        return self.pick(
            [
                SelectNode(condition=f'"{name}" > {middle}', mode="discard"),
                SortNode(by=(SortKey(field=name, descending=self.pick([True, False])),)),
                SampleNode(share=80, seed=self.pick(range(9))),
                SampleNode(method="first", records=len(table) * 4 // 5 + 1),
                DistinctNode(fields=(name,), keep=self.pick(["first", "last"])),
            ]
        )

    def writing(self, table):
        name, other, new = self.number(table), self.number(table), f"new{len(self.plan.lines)}"
        return self.pick(
            [
                FillerNode(fields=(name,)),
                FillerNode(fields=(name,), method="median"),
                FillerNode(fields=(name,), when="always", method="expression", expression="@FIELD + 1"),
                FillerNode(fields=(name,), when="condition", condition="@FIELD > 1"),
                NormalizeNode(fields=(name,), method="z"),
                BinningNode(fields=(name,), method="count", bins=3, supersede=False),
                DeriveNode(name=new, formula=f'"{name}" * 2 + "{other}"'),
                FilterNode(renames=((name, new),)),
                PcaNode(keep="count", components=1, beginning=new),
                ReclassifyNode(field="kind", changes=(("p", "q"), ("q", "p"))),
            ]
        )

    def dividing(self, table):
        if "buys" not in table.schema:
            return self.moving(table)
        choices = [
            BalanceNode(),
            BalanceNode(),
            BalanceNode(method="reduce"),
            FeatureSelectionNode(keep="top", top=3),
        ]
        return self.pick(choices + [PartitionNode()] * (not self.plan.has(PartitionNode)))
