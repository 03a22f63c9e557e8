"""Monte Carlo tree search for any evaluator, and what is built on it: self-play, matches and bots."""

from ponnuki.search._bot import Bot
from ponnuki.search._leaves import Leaves
from ponnuki.search._match import MatchResult, match
from ponnuki.search._playout_bot import TreeSearch
from ponnuki.search._result import Result
from ponnuki.search._search import Search
from ponnuki.search._self_play import PlayedGame, self_play

__all__ = [
    "Bot",
    "Leaves",
    "MatchResult",
    "PlayedGame",
    "Result",
    "Search",
    "TreeSearch",
    "match",
    "self_play",
]
