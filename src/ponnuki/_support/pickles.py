"""The envelope of every pickle: a format number, and errors for a damaged or newer one."""

import contextlib
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def opened(state: Any, kind: str, newest_format: int) -> Iterator[dict[str, Any]]:
    """Yield a pickle's fields. Whatever goes wrong while they are used is reported as damage."""
    number = state.get("format") if isinstance(state, dict) else None
    if not isinstance(number, int) or number < 1:
        raise ValueError(f"this {kind} pickle is damaged: it has no format number")
    if number > newest_format:
        raise ValueError(f"this {kind} pickle has format {number}, which is too new: upgrade ponnuki")
    try:
        yield state
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise ValueError(f"this {kind} pickle is damaged: {error!r}") from error
