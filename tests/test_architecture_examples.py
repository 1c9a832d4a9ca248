import re
from pathlib import Path

import pandas as pd

from workbench.data.profile import as_target
from workbench.data.table import Table
from workbench.nodes.modeling import modeling_node
from workbench.stream.node import Context


def test_the_worked_node_and_learner_run():
    page = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
    names = {"__name__": __name__}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    table = Table.from_frame(pd.DataFrame({"x": [5, 1, 7, 2, 2], "y": list("aabba")}))
    table = table.with_fields(as_target(table.schema["y"]))
    last = names["LastNode"](count=3).run([table], Context()).table
    scored = modeling_node(names["Majority"])().run([last], Context()).table.frame
    assert list(scored["$M-y"]) == ["b"] * 3
    assert list(scored["$MC-y"]) == [2 / 3] * 3
