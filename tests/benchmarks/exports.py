"""Time and size of each export of a very large tree: python -m tests.benchmarks.exports"""

from time import process_time

from tests.export.models import bush, chain, exported, made_tree
from workbench.models.c50 import C50

KEYS = ("sql", "python", "pmml", "excel", "html")

if __name__ == "__main__":
    for key in KEYS:  # so that importing is not timed
        exported(made_tree(C50(), bush(2))[0], key)
    for name, shape in (("2,000 leaves", bush(2000)), ("2,000 levels", chain(2000))):
        model, _frame = made_tree(C50(), shape)
        for key in KEYS:
            start = process_time()
            size = len(exported(model, key))
            print(f"{name}  {key:<7}{process_time() - start:5.1f} s {size / 1e6:5.1f} MB")
