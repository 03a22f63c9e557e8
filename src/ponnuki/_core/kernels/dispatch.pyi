from typing import Literal

LEVELS: tuple[str, ...]
SIMD: Literal["avx2", "128", "none"]

def use_simd(highest: str) -> str: ...

__pyx_capi__: dict[str, object]
