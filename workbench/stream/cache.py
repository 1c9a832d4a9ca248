"""The results of earlier runs, within a memory budget."""

from collections import OrderedDict
from collections.abc import Collection
from threading import Lock

from workbench.stream.node import Result

_LEAST_COST = 2**20  # a result's model and figures are not weighed


class ResultCache:
    """Drops the least recently used first. Safe to use from several threads."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._results: OrderedDict[str, Result] = OrderedDict()
        self._costs: dict[str, int] = {}
        self._lock = Lock()

    def get(self, key: str) -> Result | None:
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
            return self._results.get(key)

    def put(self, key: str, result: Result) -> None:
        with self._lock:
            self._results[key] = result

    def trim(self, in_use: Collection[str]) -> None:
        """Drop results until all fit the budget. Those in use stay: whoever shows them holds them anyway."""
        with self._lock:
            for key, result in self._results.items():
                if key in in_use or key not in self._costs:  # a learner may have added its sorted columns
                    self._costs[key] = _cost(result)
            excess = sum(self._costs.values()) - self._budget
            for key in [key for key in self._results if key not in in_use]:
                if excess <= 0:
                    break
                del self._results[key]
                excess -= self._costs.pop(key)


def _cost(result: Result) -> int:
    """An upper bound, since tables share columns."""
    table = result.table if result.table is not None else result.output
    table = getattr(table, "table", table)
    return max(getattr(table, "nbytes", 0), _LEAST_COST)
