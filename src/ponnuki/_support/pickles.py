"""What every pickle has: a format number, and the attributes that a subclass has added."""

import contextlib
import types
from collections.abc import Collection, Iterator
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


def added_attributes(instance: object, own_names: Collection[str] = ()) -> dict[str, Any]:
    """Return the attributes in `__dict__` and in slots, but for the base class's own."""
    state: Any = object.__getstate__(instance)
    in_dict, in_slots = state if isinstance(state, tuple) else (state, {})
    return {name: value for name, value in {**(in_dict or {}), **in_slots}.items() if name not in own_names}


def restore_attributes(instance: object, attributes: dict[str, Any]) -> None:
    """Set attributes as they were stored, past any property or `__setattr__`."""
    for name, value in attributes.items():
        slot = getattr(type(instance), name, None)
        if isinstance(slot, types.MemberDescriptorType):
            slot.__set__(instance, value)
        else:
            vars(instance)[name] = value
