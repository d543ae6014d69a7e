"""SQL-centric uplift modelling on DuckDB and dbt."""

import importlib
import os
from typing import TYPE_CHECKING, Any

from upliftdb.errors import StudyError

if TYPE_CHECKING:
    from upliftdb.assigning import assign
    from upliftdb.exporting import sql
    from upliftdb.monitoring import evaluate
    from upliftdb.pipeline import run
    from upliftdb.planning import plan
    from upliftdb.results.reader import Results
    from upliftdb.scoring import score

__all__ = [
    "Results",
    "StudyError",
    "__version__",
    "assign",
    "evaluate",
    "plan",
    "run",
    "score",
    "sql",
]
__version__ = "0.2.0.dev0"

# Spinning OpenMP threads make a LightGBM fit a hundred times slower on busy cores. The setting
# is read when the library loads.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

# These load on first use, so that the learners can be imported without a database.
_MODULES = {
    "run": "pipeline",
    "Results": "results.reader",
    "score": "scoring",
    "sql": "exporting",
    "plan": "planning",
    "evaluate": "monitoring",
    "assign": "assigning",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'upliftdb' has no attribute '{name}'")
    return getattr(importlib.import_module(f"upliftdb.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
