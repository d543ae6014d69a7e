"""The `uplift` command."""

from upliftdb.cli.commands import command, main

__all__ = ["command", "main"]
