"""Print docs/tables.md from the dbt project's YAML: `make docs`."""

import re
import sys
from pathlib import Path

import yaml

MODELS = Path(__file__).parents[1] / "dbt_project/models"
FOLDERS = (
    "prepare",
    "checks",
    "effects",
    "evaluate",
    "explain",
    "decide",
    "deploy",
    "score",
    "monitor",
    "run",
)
INTRODUCTION = """# Tables

<!-- Generated from the dbt YAML by `make docs`. -->

The public tables are in the schema `main` of `results.duckdb`, and in `parquet/`. Each starts with
`study` and `run_id`, so that campaigns can be stacked. Uplift is always treated less control; with
`goal: decrease`, ranks, Qini, quadrants, `direction` and profit use its negative. A number that
cannot be computed is NULL. A table that does not apply to a study is empty. `uplift__scored` and
`uplift__drift` come from [scoring](send_lists.md).
"""


def page():
    shared = dict(
        re.findall(r"\{% docs (\w+) %\}(.*?)\{% enddocs", (MODELS / "columns.md").read_text())
    )
    lines = [INTRODUCTION]
    for file in (file for folder in FOLDERS for file in sorted((MODELS / folder).rglob("_*.yml"))):
        for model in yaml.safe_load(file.read_text()).get("models", []):
            if not model["name"].startswith("uplift__"):
                continue
            lines += [
                f"## {model['name']}\n",
                _escaped(model["description"]),
                "",
                "| Column | Meaning |",
                "|---|---|",
            ]
            for column in model["columns"][2:]:
                text = re.sub(
                    r"\{\{ doc\('(\w+)'\) \}\}", lambda name: shared[name[1]], column["description"]
                )
                lines.append(f"| `{column['name']}` | {_escaped(text)} |")
            lines.append("")
    return "\n".join(lines)


def _escaped(text):
    return re.sub(r"([|<])", r"\\\1", text)


if __name__ == "__main__":
    sys.stdout.write(page())
