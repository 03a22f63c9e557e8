"""Monte Carlo tree search: `Search` for any evaluator, and `TreeSearch`, the engine that needs none."""

from ponnuki.search._engine import TreeSearch
from ponnuki.search._leaves import Leaves
from ponnuki.search._result import Result
from ponnuki.search._search import Search

__all__ = ["Leaves", "Result", "Search", "TreeSearch"]
