from typing import final

@final
class Feature:
    @property
    def planes(self) -> int | None: ...
    @property
    def reads_ladders(self) -> bool: ...

FEATURES: dict[str, Feature]
__pyx_capi__: dict[str, object]
