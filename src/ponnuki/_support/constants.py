"""The colours and the limits."""

from typing import Final

BLACK: Final = 1
WHITE: Final = -1
EMPTY: Final = 0
MAX_SIDE: Final = 250

COLOR_NAMES: Final = {BLACK: "Black", WHITE: "White"}
# Counters stay this far inside 64 bits, so adding to one never wraps.
MAX_COUNT: Final = 2**62
NO_CAP: Final = 2**63 - 1
