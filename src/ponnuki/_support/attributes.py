"""What a subclass has added to an instance, so that copies and pickles can carry it."""

import types
from collections.abc import Collection
from typing import Any


def added_to(instance: object, own_names: Collection[str] = ()) -> dict[str, Any]:
    """Return the attributes in `__dict__` and in slots, but for the base class's own."""
    state: Any = object.__getstate__(instance)
    in_dict, in_slots = state if isinstance(state, tuple) else (state, {})
    return {name: value for name, value in {**(in_dict or {}), **in_slots}.items() if name not in own_names}


def restore(instance: object, attributes: dict[str, Any]) -> None:
    """Set attributes as they were stored, past any property or `__setattr__`."""
    for name, value in attributes.items():
        slot = getattr(type(instance), name, None)
        if isinstance(slot, types.MemberDescriptorType):
            slot.__set__(instance, value)
        else:
            vars(instance)[name] = value
