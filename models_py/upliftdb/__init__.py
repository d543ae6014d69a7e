"""SQL-centric uplift modelling on DuckDB and dbt."""

import os

# Spinning OpenMP threads make a LightGBM fit a hundred times slower on busy cores. The setting
# is read when the library loads.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

from upliftdb.errors import StudyError
from upliftdb.pipeline import run
from upliftdb.results import Results
from upliftdb.scoring import score

__all__ = ["Results", "StudyError", "run", "score"]
