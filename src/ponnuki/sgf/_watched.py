"""A list and a dict that report each change to themselves, so that no edit of a tree goes unnoticed."""

from collections.abc import Callable
from typing import Any, TypeVar

_T = TypeVar("_T")


class WatchedList(list[_T]):
    """After each change it calls `on_change(before, after)`. For `append` that is `([], [item])`."""

    __slots__ = ("on_change",)
    on_change: Callable[[list[_T], list[_T]], object]

    def append(self, item: _T) -> None:
        super().append(item)
        try:
            self.on_change([], [item])
        except (TypeError, ValueError):
            super().pop()
            raise

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


class WatchedDict(dict[str, _T]):
    """After each change it calls `on_change` with its contents from before, and from after."""

    __slots__ = ("on_change",)
    on_change: Callable[[dict[str, _T], dict[str, _T]], object]

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def setdefault(self, key: str, default: Any = None) -> _T:
        if key not in self:
            self[key] = default
        return self[key]


def _watch(watched: type, base: type[Any], name: str) -> None:
    """Make a method report its change. If `on_change` refuses that, it is taken back."""
    change = getattr(base, name)

    def method(self: Any, *arguments: Any, **keywords: Any) -> Any:
        before = base(self)
        result = change(self, *arguments, **keywords)
        try:
            self.on_change(before, base(self))
        except (TypeError, ValueError):
            base.clear(self)
            base.__init__(self, before)
            raise
        return result

    setattr(watched, name, method)


for _name in ("__setitem__", "__delitem__", "pop", "clear"):
    _watch(WatchedList, list, _name)
    _watch(WatchedDict, dict, _name)
for _name in ("__iadd__", "__imul__", "extend", "insert", "remove", "reverse", "sort"):
    _watch(WatchedList, list, _name)
for _name in ("__ior__", "popitem", "update"):
    _watch(WatchedDict, dict, _name)
