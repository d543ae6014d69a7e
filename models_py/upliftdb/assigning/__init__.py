"""A salted random assignment of a customer file, and the study that will analyse it."""

from __future__ import annotations

import os
import secrets
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb
import jinja2
import pyarrow as pa

from upliftdb.assigning.study import draft_study, guess_id
from upliftdb.engines.database import connect, literal, quote
from upliftdb.engines.workspace import temporary_folder
from upliftdb.errors import StudyError, listing
from upliftdb.loading import frames, load, open_source
from upliftdb.loading.header import Wanted, name_key
from upliftdb.pipeline import source_paths
from upliftdb.results.exports import keep_replaced
from upliftdb.scoring import write_list
from upliftdb.study.drafting.sample import AnyHeader, read_sample
from upliftdb.study.file import parse_source
from upliftdb.study.sections import Source, as_list

ADDED = ("arm", "assignment_probability", "salt")
# A number with more values than this is stratified by its fifths.
_MOST_LEVELS = 20


def assign(
    customers: Any,
    to: str | os.PathLike[str] | None = None,
    *,
    arms: Sequence[str] | Mapping[str, float] = ("control", "treated"),
    unit_id: str | None = None,
    strata: Sequence[str] | str = (),
    cluster: str | None = None,
    outcomes: Sequence[str] | str = "outcome",
    salt: str | None = None,
) -> Any:
    """The customers, row for row, with the columns arm, assignment_probability and salt.

    `customers` is a DataFrame, or whatever a study's `source` may be. `arms` names the control first, and
    may map each arm to its share. With `to`, the rows are written there, and a study file beside them.
    """
    shares, frame = _shares(arms), customers if frames.is_frame(customers) else None
    file = Path(to).expanduser().resolve() if to else None
    with temporary_folder(Path(tempfile.gettempdir())) as folder, connect(spill=folder) as database:
        source = _source(customers if frame is None else frames.write_frame(frame, None, folder))
        _refuse_bad_target(file, source)
        columns = read_sample(source)[0]
        table = open_source(source, AnyHeader())
        names = [column.name for column in columns]
        if taken := [name for name in names if name_key(name) in map(name_key, ADDED)]:
            raise StudyError(
                f"{table.label} already has a column {listing(taken)}. Rename or remove it."
            )
        asked = {unit_id or guess_id(columns): "--unit-id"} | dict.fromkeys(
            as_list(strata), "--strata"
        )
        positions = Wanted(asked | ({cluster: "--cluster"} if cluster else {})).locate(
            names, table.label
        )
        own = {name: columns[at] for name, at in positions.items()}
        unit, groups = own[next(iter(asked))], [own[name] for name in as_list(strata)]
        group = own[cluster].name if cluster else None
        banded = [each.name for each in groups if each.is_numeric and each.n_levels > _MOST_LEVELS]
        database.from_arrow(load(table, Wanted(dict.fromkeys(names, "")))).create("customers")
        query = _QUERY.render(
            unit_id=unit.name,
            cluster=group,
            strata=[each.name for each in groups],
            banded=banded,
            shares=shares,
            salt=salt or secrets.token_hex(6),
        )
        database.execute(query)
        _refuse_faults(database, unit.name, len(shares))
        listed = ", ".join(map(quote, [*names, *ADDED]))
        rows = database.sql(f"select {listed} from assigned order by _uplift_row").to_arrow_table()
        (fewest,) = database.sql("select fewest_in_a_stratum from faults").fetchall()[0]
    if file:
        is_stratified = bool(groups) and not banded and fewest >= 2
        roles = unit.name, group, [each.name for each in groups] * is_stratified
        _write(rows, file, draft_study(file, columns, shares, as_list(outcomes), *roles))
    return rows.to_pandas() if frame is None else frames.like(frame, rows)


def _template() -> jinja2.Template:
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent))
    templates.filters |= {"quote": quote, "literal": literal}
    return templates.get_template("assignment.sql")


_QUERY = _template()


def _source(place: Any) -> Source:
    if isinstance(place, Source):
        return place
    return parse_source(place if isinstance(place, dict) else {"path": place})


def _shares(arms: Sequence[str] | Mapping[str, float]) -> dict[str, float]:
    names = [str(arm).strip() for arm in arms]
    if len({name.casefold() for name in names} - {""}) < max(len(names), 2):
        raise StudyError("--arms needs two or more different names, with the control first.")
    sizes = list(arms.values()) if isinstance(arms, Mapping) else [1 / len(names)] * len(names)
    if min(sizes) <= 0 or min(abs(sum(sizes) / whole - 1) for whole in (1, 100)) > 0.011:
        raise StudyError("Each arm needs a share above 0, and together they must make 1, or 100%.")
    return {name: size / sum(sizes) for name, size in zip(names, sizes, strict=True)}


def _refuse_bad_target(file: Path | None, source: Source) -> None:
    if file and file.suffix.lower() not in (".csv", ".parquet"):
        raise StudyError(f"--to must end in .csv or .parquet, and {file.name} does not.")
    if file and any(map(file.is_relative_to, source_paths(source))):
        raise StudyError(f"--to would overwrite {file}, which is the input. Choose another.")


def _refuse_faults(database: duckdb.DuckDBPyConnection, unit_id: str, n_arms: int) -> None:
    faults = database.table("faults").to_arrow_table().to_pylist()[0]
    if faults["line_without_id"]:
        raise StudyError(
            f"Row {faults['line_without_id']} has no '{unit_id}'. Give it one, or remove it."
        )
    if faults["repeated_id"]:
        raise StudyError(
            f"The id '{faults['repeated_id']}' is repeated in '{unit_id}', so that customer could land in two "
            "arms. Remove the duplicates."
        )
    if faults["split_cluster"]:
        raise StudyError(
            f"The cluster '{faults['split_cluster']}' lies in several strata. A cluster is assigned whole, so "
            "stratify by something that all of its rows share."
        )
    if faults["n_arms"] < n_arms:
        raise StudyError("There are too few customers or clusters to fill every arm.")


def _write(rows: pa.Table, file: Path, study: str) -> None:
    """An earlier assignment or study of that name is kept under its date."""
    write_list(rows, file)
    with temporary_folder(file.parent) as folder:
        (new := folder / "study.yml").write_text(study, encoding="utf-8")
        keep_replaced(file.with_suffix(".yml"), new)
        new.replace(file.with_suffix(".yml"))
