"""Compile functions with Numba, and keep the machine code between runs where that is possible."""

from __future__ import annotations

import functools
import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from platformdirs import user_cache_path

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[_Function], _Function]:
    """`numba.njit`, for a function that releases the GIL."""

    def compiled(function: _Function) -> _Function:
        folder, usual = _cache_folder(), numba.config.CACHE_DIR
        # Numba reads this as it decorates. Other libraries' kernels stay where they were.
        numba.config.CACHE_DIR = folder
        try:
            return numba.njit(cache=bool(folder), nogil=True, **options)(function)
        finally:
            numba.config.CACHE_DIR = usual

    return compiled


@functools.cache
def _cache_folder() -> str:
    """A folder named after the source of all the kernels, or '' if it cannot be written.

    Numba notices a change to a kernel's own file, but not to the kernels, constants and classes
    that it takes from other files.
    """
    package, sources = Path(__file__).parents[1], hashlib.sha256()
    for file in sorted(package.rglob("*.py")):
        if b"@kernel(" in (source := file.read_bytes()):
            sources.update(bytes(file.relative_to(package)) + source)
    try:
        root = Path(numba.config.CACHE_DIR or user_cache_path("upliftdb"))
        folder = root / "kernels" / sources.hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):
        return ""
    return str(folder)
