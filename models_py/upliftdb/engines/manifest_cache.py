"""dbt's parsed project, kept between runs.

Parsing takes seconds, and dbt's own partial parsing starts afresh whenever the database's path
changes. Nothing in the parse depends on the study, so one serves every run.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from upliftdb.engines.dbt_internals import decode_manifest, encode_manifest

_SEAL_BYTES = hashlib.sha256().digest_size


def cached_manifest(project: Path, variant: str, parse: Callable[[], Any]) -> Any:
    """`variant` names whatever else the parse depends on, such as the schema.

    The cache only saves time, so whatever goes wrong with it, the project is parsed.
    """
    sources = _sources(project)
    with contextlib.suppress(Exception):
        stored = _file(project, variant).read_bytes()
        seal, encoded = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
        if seal == _seal(sources, encoded):
            return decode_manifest(encoded)
    manifest = parse()
    with contextlib.suppress(Exception):
        file, encoded = _file(project, variant), encode_manifest(manifest)
        file.parent.mkdir(parents=True, exist_ok=True)
        side = file.with_suffix(f".{os.getpid()}")
        try:
            side.write_bytes(_seal(sources, encoded) + encoded)
            side.replace(file)
        finally:
            side.unlink(missing_ok=True)
    return manifest


def _file(project: Path, variant: str) -> Path:
    versions = [sys.version, *map(version, ("dbt-core", "dbt-duckdb", "dbt-common", "jinja2"))]
    identity = f"{project} {variant} {versions}"
    name = hashlib.sha256(identity.encode()).hexdigest()[:16]
    return user_cache_path("upliftdb") / f"{name}.msgpack"


def _sources(project: Path) -> bytes:
    files = [
        *project.glob("*.yml"),
        *(f for d in ("macros", "models", "scratch", "tests") for f in (project / d).rglob("*.*")),
    ]
    parsed = sorted(file for file in files if file.is_file() and file.name != ".user.yml")
    return b"".join(bytes(file) + file.read_bytes() for file in parsed)


def _seal(sources: bytes, encoded: bytes) -> bytes:
    """It no longer matches once the project is edited or the stored manifest is damaged."""
    return hashlib.sha256(sources + encoded).digest()
