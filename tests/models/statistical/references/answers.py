"""Writes pgmpy's answers for records.csv to pgmpy.json. Run it in this folder, with pgmpy 1.1 installed."""

import json
from pathlib import Path

import pandas as pd
from pgmpy.estimators import BayesianEstimator, TreeSearch
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork

records = pd.read_csv("records.csv")
bands = {name: pd.qcut(records[name], 3, ["1", "2", "3"]) for name in ("age", "dose", "spend", "power")}
data = records[["region", "plan", "buys"]].assign(**bands, grade=records["grade"]).astype(str)
inputs = list(data.columns[:-1])
search = TreeSearch(data, root_node=inputs[0], n_jobs=1)
structures = {
    "tan": list(search.estimate("tan", class_node="grade", show_progress=False).edges()),
    "naive": [("grade", name) for name in inputs],
}
answers = {}
for structure, edges in structures.items():
    network = DiscreteBayesianNetwork(edges)
    network.add_cpds(
        *BayesianEstimator(network, data).get_parameters("dirichlet", pseudo_counts=0.5, n_jobs=1)
    )
    queries = []
    for row in range(30):  # all but the first ten lack some inputs
        known = {name: data[name][row] for at, name in enumerate(inputs) if row < 10 or (row * 11) >> at & 1}
        found = VariableElimination(network).query(["grade"], known, show_progress=False)
        queries.append({"known": known, "probabilities": found.values.tolist()})
    answers[structure] = {"edges": sorted(edges), "queries": queries}
Path("pgmpy.json").write_text(json.dumps(answers) + "\n")
