"""dbt's parsed project, kept between runs.

Parsing takes seconds, and dbt's own partial parsing starts afresh whenever the database's path
changes. Nothing in the parse depends on the study, so one serves every run.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path


def cached_manifest(project: Path, variant: str, parse: Callable[[], Any]) -> Any:
    """`variant` names whatever else the parse depends on, such as the schema."""
    from dbt.contracts.graph.manifest import Manifest
    from dbt.parser.manifest import extended_mashumaro_encoder, extended_mashumuro_decoder

    identity = f"{project} {variant} {version('dbt-core')} {version('dbt-duckdb')}"
    content = hashlib.sha256()
    files = [
        *project.glob("*.yml"),
        *(f for d in ("macros", "models", "tests") for f in (project / d).rglob("*.*")),
    ]
    for source in sorted(file for file in files if file.name != ".user.yml"):
        content.update(str(source).encode() + source.read_bytes())
    file = (
        user_cache_path("upliftdb")
        / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.msgpack"
    )
    with contextlib.suppress(OSError, ValueError):
        stored = file.read_bytes()
        if stored.startswith(content.digest()):
            manifest = Manifest.from_msgpack(
                stored[content.digest_size :], decoder=extended_mashumuro_decoder
            )
            manifest.build_flat_graph()
            return manifest
    manifest = parse()
    # With no folder to write to, each run parses.
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        side = file.with_suffix(f".{os.getpid()}")
        side.write_bytes(content.digest() + manifest.to_msgpack(extended_mashumaro_encoder))
        side.replace(file)
    return manifest
