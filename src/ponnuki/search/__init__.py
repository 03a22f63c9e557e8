"""Monte Carlo tree search for any evaluator, and what is built on it: self-play, matches and bots."""

from ponnuki._analysis.candidates import Analysis, Candidate
from ponnuki._support.clock import Clock
from ponnuki.search._bot import Bot
from ponnuki.search._games import PlayedGame
from ponnuki.search._leaves import Leaves
from ponnuki.search._match import MatchResult, match
from ponnuki.search._playout_bot import TreeSearch
from ponnuki.search._result import Result
from ponnuki.search._search import Search
from ponnuki.search._self_play import SelfPlay, SelfPlayStats, self_play

__all__ = [
    "Analysis",
    "Bot",
    "Candidate",
    "Clock",
    "Leaves",
    "MatchResult",
    "PlayedGame",
    "Result",
    "Search",
    "SelfPlay",
    "SelfPlayStats",
    "TreeSearch",
    "match",
    "self_play",
]
