"""Every use of dbt's private names. pyproject.toml bounds the versions that they hold for."""

from __future__ import annotations

import contextlib
import marshal
from collections.abc import Iterator
from pathlib import Path
from types import CodeType
from typing import Any
from unittest import mock

import jinja2

from upliftdb.progress import tell

# Compiled Jinja, by its source.
_TEMPLATES: dict[str, CodeType] = {}


@contextlib.contextmanager
def duckdb_adapter(database: Path) -> Iterator[None]:
    """Let dbt-duckdb open `database` in any folder, and make it close the file afterwards."""
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.adapters.duckdb.credentials import DuckDBCredentials

    # dbt-duckdb reads a path as a URL, so it would name the database after what precedes a `#`.
    name = staticmethod(lambda path: database.stem)
    try:
        with mock.patch.object(DuckDBCredentials, "path_derived_database_name", name):
            yield
    finally:
        if environment := DuckDBConnectionManager._ENV:
            environment.close()
        DuckDBConnectionManager.close_all_connections()


@contextlib.contextmanager
def lean_build() -> Iterator[None]:
    """Spare a silent build the log records that dbt would make and drop, and the compiling of known Jinja."""
    from dbt_common.clients.jinja import MacroFuzzEnvironment
    from dbt_common.events.base_types import BaseEvent
    from dbt_common.events.event_manager import EventManager

    def record(event: Any, *_: Any, **fields: Any) -> None:
        if type(event).__name__ == "NodeCompiling":
            tell(fields["node_info"]["node_name"])

    def compiled(jinja: Any, source: Any, *rest: Any, **options: Any) -> Any:
        code = _TEMPLATES.get(source) if type(jinja) is MacroFuzzEnvironment else None
        return code or jinja2.Environment.compile(jinja, source, *rest, **options)

    with (
        mock.patch.object(BaseEvent, "__init__", record),
        mock.patch.object(EventManager, "fire_event", lambda *_, **__: None),
        mock.patch.object(MacroFuzzEnvironment, "compile", compiled),
    ):
        yield


def encode_manifest(manifest: Any) -> bytes:
    """With its Jinja compiled."""
    from dbt.parser.manifest import extended_mashumaro_encoder
    from dbt_common.clients.jinja import get_environment

    sources = [macro.macro_sql for macro in manifest.macros.values()]
    sources += [node.raw_code for node in manifest.nodes.values() if node.language == "sql"]
    templates = {source: get_environment().compile(source) for source in sources}
    _TEMPLATES.update(templates)
    return marshal.dumps((manifest.to_msgpack(extended_mashumaro_encoder), templates))


def decode_manifest(encoded: bytes) -> Any:
    from dbt.contracts.graph.manifest import Manifest
    from dbt.parser.manifest import extended_mashumuro_decoder

    packed, templates = marshal.loads(encoded)
    _TEMPLATES.update(templates)
    manifest = Manifest.from_msgpack(packed, decoder=extended_mashumuro_decoder)
    manifest.build_flat_graph()
    return manifest
