"""Every use of dbt's private names. pyproject.toml bounds the versions that they hold for."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock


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


def encode_manifest(manifest: Any) -> bytes:
    from dbt.parser.manifest import extended_mashumaro_encoder

    return manifest.to_msgpack(extended_mashumaro_encoder)


def decode_manifest(encoded: bytes) -> Any:
    from dbt.contracts.graph.manifest import Manifest
    from dbt.parser.manifest import extended_mashumuro_decoder

    manifest = Manifest.from_msgpack(encoded, decoder=extended_mashumuro_decoder)
    manifest.build_flat_graph()
    return manifest
