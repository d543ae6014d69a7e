"""Every use of dbt's private names. pyproject.toml bounds the versions that they hold for."""

from __future__ import annotations

import contextlib
import marshal
import threading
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
    """Spare a silent build some of its fixed cost: log records that nobody reads, the compiling of
    known Jinja, and a second set-up of every macro for each model."""
    from dbt.context.providers import generate_runtime_model_context
    from dbt_common.clients.jinja import MacroFuzzEnvironment
    from dbt_common.events.base_types import BaseEvent
    from dbt_common.events.event_manager import EventManager

    def record(event: Any, *_: Any, **fields: Any) -> None:
        if type(event).__name__ == "NodeCompiling":
            tell(fields["node_info"]["node_name"])

    def compiled(jinja: Any, source: Any, *rest: Any, **options: Any) -> Any:
        code = _TEMPLATES.get(source) if type(jinja) is MacroFuzzEnvironment else None
        return code or jinja2.Environment.compile(jinja, source, *rest, **options)

    latest = threading.local()

    def context_to_compile(node: Any, *rest: Any) -> dict[str, Any]:
        latest.node, latest.context = node, generate_runtime_model_context(node, *rest)
        return latest.context

    def context_to_run(node: Any, *rest: Any) -> dict[str, Any]:
        if getattr(latest, "node", None) is not node:
            return generate_runtime_model_context(node, *rest)
        latest.context.update(sql=node.compiled_code, compiled_code=node.compiled_code)
        latest.context["model"].update(compiled_code=node.compiled_code)
        return latest.context

    with (
        mock.patch("dbt.compilation.generate_runtime_model_context", context_to_compile),
        mock.patch("dbt.task.run.generate_runtime_model_context", context_to_run),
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
