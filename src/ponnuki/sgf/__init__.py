"""Game records: reading SGF, GIB and NGF, editing their trees, and writing SGF."""

from ponnuki.errors import SgfError, SgfWarning
from ponnuki.sgf._game import Game
from ponnuki.sgf._reader import load, load_all, loads, loads_all
from ponnuki.sgf._tree import Node
from ponnuki.sgf._writer import dump, dumps

__all__ = [
    "Game",
    "Node",
    "SgfError",
    "SgfWarning",
    "dump",
    "dumps",
    "load",
    "load_all",
    "loads",
    "loads_all",
]
