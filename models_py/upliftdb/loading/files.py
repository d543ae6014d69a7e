"""The files that a source names, and the reader for each. Several files read as one table."""

from __future__ import annotations

import contextlib
import glob
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import pyarrow as pa

from upliftdb.errors import StudyError
from upliftdb.loading import json_lines, stored, text, workbook
from upliftdb.loading.header import Wanted, name_key
from upliftdb.loading.table import Chunk, File, RawTable
from upliftdb.study.sections import Source

_PARQUET = (".parquet", ".pq", ".parq")
_TABLES = (".csv", ".tsv", ".txt", ".zip", *json_lines.SUFFIXES, *_PARQUET, *workbook.SUFFIXES)
# Hidden files, a spreadsheet's lock file, and what an export says about itself, in words or JSON.
_NOT_DATA = re.compile(
    r"[._]|~\$|(readme|licen[cs]e|manifest|schema|metadata)([-.\w]*\.(txt|md|json|ya?ml|xml|ini|pdf))?$",
    re.IGNORECASE,
)
# Formats whose folders keep deleted rows, by the pattern that marks each.
_VERSIONED = {
    "_delta_log": "a Delta",
    ".hoodie": "a Hudi",
    "metadata/*.metadata.json": "an Iceberg",
}


def open_source(source: Source, wanted: Wanted) -> RawTable:
    """Open a source and find its header, reading as little as that takes."""
    if source.table:
        return stored.open_database_table(_existing(source.places[0]), source.table)
    tables = [
        _with_partitions(_open(file, source, wanted), partitions)
        for file, partitions in data_files(source).items()
    ]
    return tables[0] if len(tables) == 1 else _combine(tables, wanted)


def data_files(source: Source) -> dict[File, dict[str, str | None]]:
    """Each file, with the columns that its folders give it, as in store=007/part.parquet."""
    files: dict[File, dict[str, str | None]] = {}
    for place in source.places:
        for path in matches(place) or [_existing(place)]:
            if path != place or path.is_dir() or len(source.places) > 1:
                refuse_versioned(path)
            with _explained(path):
                root: File = zipfile.Path(path) if path.suffix.lower() == ".zip" else path
                for file in _inside(root) if root.is_dir() else [root]:
                    files[file] = _partitions(file, place)
    return files


def matches(place: Path) -> list[Path]:
    """A name that exists is never a pattern, though it may look like one, as exp[1].csv does."""
    if place.exists():
        return [place]
    folder = next(parent for parent in place.parents if parent.exists())
    found = glob.glob(str(place.relative_to(folder)), root_dir=folder, recursive=True)  # noqa: PTH207
    return [folder / name for name in sorted(found) if not _NOT_DATA.match(Path(name).name)]


def _existing(place: Path) -> Path:
    if not place.exists():
        raise StudyError(f"The data file {place} does not exist. Check `source` in the study.")
    return place


def refuse_versioned(path: Path) -> None:
    for folder in (path, *path.parents[:3]):
        for mark, name in _VERSIONED.items():
            if folder.is_dir() and any(folder.glob(mark)):
                raise StudyError(
                    f"{folder} is {name} table, whose files also hold rows that were deleted or "
                    "overwritten. Export it to Parquet, or read it through a dbt model or Spark."
                )


def _inside(folder: File) -> list[File]:
    """The tables in a folder or an archive. Where it has any, a README or a log is not one."""

    def walk(inner: File) -> Iterator[File]:
        entries: list[File] = list(inner.iterdir())
        for entry in sorted(entries, key=lambda entry: entry.name):
            if _NOT_DATA.match(entry.name):
                continue
            if isinstance(entry, Path) and entry.suffix.lower() == ".zip":
                yield from walk(zipfile.Path(entry))
            elif entry.is_dir():
                yield from walk(entry)
            elif not isinstance(entry, Path) or entry.stat().st_size:
                yield entry

    files = list(walk(folder))
    if not files:
        raise StudyError(f"{folder} holds no data files.")
    if any(_ending(file) in _PARQUET for file in files):
        files = [file for file in files if _ending(file) not in (".txt", ".json")]
    return [file for file in files if _ending(file) in _TABLES] or files


def _ending(file: File) -> str:
    """The suffix that names the format, which may come before one for the compression."""
    name = PurePosixPath(file.name.lower())
    return PurePosixPath(name.stem).suffix if name.suffix in text.COMPRESSIONS else name.suffix


def _partitions(file: File, place: Path) -> dict[str, str | None]:
    folders = [
        part for part in Path(str(file)).parts[:-1] if file == place or part not in place.parts
    ]
    pairs = (map(unquote, part.split("=", 1)) for part in folders if "=" in part)
    return {key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}


@contextlib.contextmanager
def _explained(file: File | str) -> Iterator[None]:
    try:
        yield
    # zipfile raises RuntimeError for a password.
    except (
        OSError,
        EOFError,
        UnicodeError,
        RuntimeError,
        zlib.error,
        zipfile.BadZipFile,
        pa.ArrowException,
    ) as error:
        raise StudyError(f"Cannot read {file}: {error}") from None


def _open(file: File, source: Source, wanted: Wanted) -> RawTable:
    with _explained(file):
        ending = _ending(file)
        # Athena and Hive give their Parquet files no suffix.
        if ending in _PARQUET or (not ending and file not in source.places):
            table = stored.open_parquet(file)
        elif ending in workbook.SUFFIXES:
            table = workbook.open_workbook(file, source, wanted)
        elif ending in json_lines.SUFFIXES:
            table = json_lines.open_json_lines(file, source.encoding)
        else:
            table = text.open_text(file, source, wanted)

    def read(positions: list[int]) -> Iterator[Chunk]:
        with _explained(file):
            yield from table.read(positions)

    return replace(table, read=read)


def _with_partitions(table: RawTable, partitions: dict[str, str | None]) -> RawTable:
    own, width = set(map(name_key, table.schema.names)), len(table.schema)
    added = {key: value for key, value in partitions.items() if name_key(key) not in own}
    values = [pa.scalar(value, pa.string()) for value in added.values()]

    def read(positions: list[int]) -> Iterator[Chunk]:
        for lines, columns in table.read([at for at in positions if at < width] or [0]):
            found = iter(columns)
            constants = [pa.repeat(value, len(lines)) for value in values]
            yield lines, [next(found) if at < width else constants[at - width] for at in positions]

    schema = pa.schema([*table.schema, *(pa.field(key, pa.string()) for key in added)])
    return replace(table, schema=schema, read=read)


def _combine(tables: list[RawTable], wanted: Wanted) -> RawTable:
    """The first table's columns, found by name in the others. Row numbers run on through them."""
    names = tables[0].schema.names
    keys = [{name_key(name): at for at, name in enumerate(t.schema.names)} for t in tables]
    for table in tables:
        wanted.locate(table.schema.names, table.label)
    # Only a column that every file has can be used.
    shared = [name for name in names if all(name_key(name) in found for found in keys)]
    places = [
        [t.schema.names.index(n) if n in t.schema.names else found[name_key(n)] for n in shared]
        for t, found in zip(tables, keys, strict=True)
    ]
    for name in wanted.optional:
        lacking = [t.label for t, k in zip(tables, keys, strict=True) if name_key(name) not in k]
        if 0 < len(lacking) < len(tables):
            raise StudyError(f"{lacking[0]} lacks the column '{name}', which other files have.")
    types = [
        _common_type({t.schema.field(own[at]).type for t, own in zip(tables, places, strict=True)})
        for at in range(len(shared))
    ]
    skipped: Counter[str] = Counter()

    def read(positions: list[int]) -> Iterator[Chunk]:
        above = last = 0
        for table, own in zip(tables, places, strict=True):
            for lines, columns in table.read([own[at] for at in positions]):
                last = above + lines.max(initial=last - above)
                pairs = zip(columns, positions, strict=True)
                with _explained(table.label):
                    columns = [column.cast(types[at]) for column, at in pairs]
                yield above + lines, columns
            above = last
            skipped.update(table.skipped)

    return RawTable(
        f"{tables[0].label} and {len(tables) - 1:,} more {'file' if len(tables) == 2 else 'files'}",
        pa.schema(zip(shared, types, strict=True)),
        read,
        "." if all(table.decimal for table in tables) else None,
        " and ".join(dict.fromkeys(table.format for table in tables if table.format)),
        skipped,
    )


def _common_type(types: set[pa.DataType]) -> pa.DataType:
    try:
        schemas = [pa.schema({"column": kind}) for kind in types]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return pa.string()
