"""Boards as text."""

import re

from ponnuki._support import checks
from ponnuki._support.constants import BLACK, EMPTY, WHITE
from ponnuki._support.types import Stones
from ponnuki.coordinates import column_name

_SYMBOLS = {BLACK: "X", WHITE: "O", EMPTY: "."}
_COLORS = {"X": BLACK, "B": BLACK, "O": WHITE, "W": WHITE, ".": EMPTY, "+": EMPTY}


def render(stones: Stones, numbers: dict[int, str] | None = None) -> str:
    """`numbers`, by action, are written after their stones' symbols."""
    rows, cols = stones.shape
    cells = [_SYMBOLS[color] for color in stones.ravel().tolist()]
    for action, number in (numbers or {}).items():
        cells[action] += number
    margin, width = len(str(rows)), max(len(column_name(cols - 1)), *map(len, cells)) + 1
    lines = [" " * margin + "".join(column_name(col).rjust(width) for col in range(cols))]
    for row in range(rows):
        line = cells[row * cols : (row + 1) * cols]
        lines.append(str(rows - row).rjust(margin) + "".join(cell.rjust(width) for cell in line))
    return "\n".join(lines)


def parse(diagram: str) -> list[list[int]]:
    """Return the rows of a diagram. Column letters and row numbers are optional."""
    if not isinstance(diagram, str):
        raise TypeError(f"diagram must be a string, not {checks.show(diagram)}")
    if re.match(r"\s*\d+x\d+ ", diagram):
        raise ValueError("this is a position on one line, which Board.from_string reads")
    lines = ("".join(line.split()) for line in diagram.splitlines())
    rows = [line.strip("0123456789") for line in lines if line and not _is_heading(line.upper())]
    if not rows:
        raise ValueError("diagram has no rows: expected lines of X, O and .")
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"diagram row {number} has {len(row)} points, but row 1 has {len(rows[0])}")
        for symbol in row:
            if symbol.upper() not in _COLORS:
                raise ValueError(f"diagram row {number} holds {symbol!r}; expected X O . or B W .")
    return [[_COLORS[symbol.upper()] for symbol in row] for row in rows]


def _is_heading(line: str) -> bool:
    return line[0] == "A" and "".join(map(column_name, range(min(len(line), 250)))).startswith(line)
