"""The rules of Go for Python, at native speed."""

from ponnuki._backend import BACKEND
from ponnuki._constants import BLACK, EMPTY, MAX_SIDE, WHITE
from ponnuki._version import __version__
from ponnuki.arrays import area_score, captured_stones, legal_mask, step
from ponnuki.coordinates import from_vertex, to_vertex
from ponnuki.errors import IllegalMoveError
