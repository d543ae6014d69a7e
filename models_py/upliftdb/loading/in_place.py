"""Large sources as a query on Parquet files, which DuckDB reads far faster than it can store them."""

from __future__ import annotations

import glob
import itertools
import uuid
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from upliftdb.engines.database import literal, quote
from upliftdb.learners.parallel import ahead
from upliftdb.loading import load
from upliftdb.loading.files import data_files, open_source
from upliftdb.loading.header import Wanted
from upliftdb.study.sections import Source

_MOST_FILES = 200
_CELLS_SEARCHED = 2000
_AS_THEY_ARE = (
    *(pa.types.is_integer, pa.types.is_float32, pa.types.is_float64, pa.types.is_decimal128),
    *(pa.types.is_boolean, pa.types.is_string, pa.types.is_large_string, pa.types.is_date32),
    lambda kind: (
        pa.types.is_dictionary(kind) and kind.value_type in (pa.string(), pa.large_string())
    ),
)


@dataclass(frozen=True)
class Numbers:
    """Columns that may be copied as numbers, which spares SQL reading their text."""

    names: Collection[str] = ()
    # Before training, nothing says that they are numbers but their own cells.
    is_guess: bool = False

    def among(self, rows: pa.RecordBatch) -> list[str]:
        """Those that are plain numbers in the first rows."""
        texts = {
            n: rows[n] for n in rows.schema.names if n in self.names and rows[n].type == pa.string()
        }
        found = {name: _as_numbers(text) for name, text in texts.items()}
        plain = [name for name, values in found.items() if values is not None]
        if not self.is_guess:
            return plain
        finite = [name for name in plain if pc.all(pc.is_finite(found[name])).as_py()]
        whole = [name for name in finite if not _has_marks(texts[name])]
        decimals = [name for name in finite if _has_decimals(texts[name][:_CELLS_SEARCHED])]
        # One stays text, from which SQL learns the file's decimal mark for columns that leave it in doubt.
        return whole + decimals[1:]


def query(source: Source, wanted: Wanted, numbers: Numbers, folder: Path) -> str:
    """SQL for what `load` would give. Other formats are first copied to `folder`."""
    sql = _own_files(source, wanted)
    if sql is None:
        copy = folder / f"{uuid.uuid4().hex}.parquet"
        if not _copy(source, wanted, numbers, copy):
            _copy(source, wanted, Numbers(), copy)
        sql = f"select * from {_parquet(copy)})"
    return sql


def _is_read_alike(kind: pa.DataType, keeps_zone: bool) -> bool:
    if pa.types.is_timestamp(kind):
        return keeps_zone or not kind.tz
    return any(fits(kind) for fits in _AS_THEY_ARE)


def _parquet(file: Path) -> str:
    """A file's statistics leave NaN out, so DuckDB would skip the tests that find it."""
    path = literal(glob.escape(str(file)))
    return f"read_parquet({path}, hive_partitioning = false, can_have_nan = true"


def _own_files(source: Source, wanted: Wanted) -> str | None:
    if source.table:
        return None
    table, found = open_source(source, wanted), data_files(source)
    files = [f for f in found if isinstance(f, Path) and f.suffix == ".parquet" and not found[f]]
    if len(files) != len(found) or len(files) > _MOST_FILES:
        return None
    positions, layouts = (
        wanted.locate(table.schema.names, table.label),
        [*map(pq.read_metadata, files)],
    )
    schema, n_rows = layouts[0].schema.to_arrow_schema(), sum(each.num_rows for each in layouts)
    if (
        not n_rows
        or "file_row_number" in map(str.lower, schema.names)
        or any(each.schema.to_arrow_schema() != schema for each in layouts)
        or not all(
            _is_read_alike(schema[at].type, n in wanted.instants) for n, at in positions.items()
        )
    ):
        return None
    columns = ", ".join(f"c{at} as {quote(name)}" for name, at in positions.items())
    by_position, parts, first = ", ".join(f"c{at}" for at in range(len(schema))), [], 1
    for file, layout in zip(files, layouts, strict=True):
        row = f"{first} + file_row_number"
        parts.append(
            f"select {columns}, {row} as _uplift_row, {row} as _uplift_line, '.' as _uplift_decimal, "
            f"case when {row} = 1 then {literal(table.note(n_rows))} end as _uplift_note "
            f"from {_parquet(file)}, file_row_number = true) as file ({by_position})"
        )
        first += layout.num_rows
    return " union all ".join(parts)


def _copy(source: Source, wanted: Wanted, numbers: Numbers, file: Path) -> bool:
    """False if a number is not as a program writes it. SQL then decides how to read the text."""
    table = open_source(source, wanted)
    batches = ahead(iter(load(table, wanted)))
    first = next(batches)
    typed = numbers.among(first) if table.decimal == "." else []
    schema = pa.schema(
        [each.with_type(pa.float64()) if each.name in typed else each for each in first.schema]
    )
    # 1.410 may be a thousand and more, until another cell shows that the mark is a decimal point.
    has_marks = has_decimals = False
    with pq.ParquetWriter(
        file, schema, compression="none", use_dictionary=False, write_statistics=False
    ) as writer:
        for batch in itertools.chain([first], batches):
            columns = dict(zip(schema.names, batch.columns, strict=True))
            # A guess leaves SQL a column that shows the mark only if the first rows have one.
            may_settle = batch is first or not numbers.is_guess
            for name in typed:
                if not has_decimals:
                    has_marks |= _has_marks(columns[name])
                    has_decimals = may_settle and _has_decimals(columns[name])
                if (values := _as_numbers(columns[name])) is None:
                    return False
                columns[name] = values
            writer.write_batch(pa.record_batch(columns, schema=schema))
    return has_decimals or not has_marks


def _as_numbers(text: pa.Array) -> pa.Array | None:
    if (is_blank := pc.equal(text, "")).true_count:
        text = pc.if_else(is_blank, pa.scalar(None, pa.string()), text)
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _has_marks(text: pa.Array) -> bool:
    return bool(pc.match_substring(text, ".").true_count)


def _has_decimals(text: pa.Array) -> bool:
    return bool(pc.match_substring_regex(text, r"^-?0\.|\.(\d{1,2}|\d{4,})$").true_count)
