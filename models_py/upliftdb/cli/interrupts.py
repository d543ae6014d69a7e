"""Make Ctrl-C, or a request to terminate, end a command in one way wherever it lands."""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def as_keyboard_interrupt() -> Iterator[None]:
    """DuckDB, dbt and a module that is loading each turn an interrupt into an error of their own."""
    received = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    # Only the main thread receives signals.
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    before = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    except Exception as error:
        if not received:
            raise
        stop = KeyboardInterrupt()
        stop.__notes__ = getattr(error, "__notes__", [])
        raise stop from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
