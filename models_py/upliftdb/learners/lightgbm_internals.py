"""Every use of LightGBM's private names. pyproject.toml bounds the versions that they hold for."""

from __future__ import annotations

from collections.abc import Iterable

from lightgbm.basic import _ConfigAliases

from upliftdb.errors import suggestion


def refuse_unknown(settings: Iterable[str]) -> None:
    """LightGBM itself ignores a setting that it does not know."""
    aliases = _ConfigAliases._get_all_param_aliases()
    known = [name for names in aliases.values() for name in names]
    for name in settings:
        if name in aliases["objective"]:
            raise ValueError(f"remove '{name}'; each model's target decides its objective")
        if name not in known:
            raise ValueError(
                f"LightGBM has no setting '{name}'.{suggestion(name, known)}".rstrip(".?")
            )
