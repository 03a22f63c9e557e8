from collections.abc import Callable, Collection
from typing import Any, Self, final

@final
class Scanner:
    def __new__(
        cls,
        resolve: Callable[[str, str], str],
        most: int,
        wanted: Collection[str] | None = None,
        brief: str = "",
    ) -> Self: ...
    def scan(self, text: str, start: int, limit: int) -> tuple[list[Any], int] | None: ...
