"""The Go Text Protocol, version 2: be an engine with `serve`, or drive one with `Engine`."""

from ponnuki._game.candidates import Candidate
from ponnuki.gtp._client import Engine
from ponnuki.gtp._clock import Clock
from ponnuki.gtp._protocol import EngineError, EngineTimeoutError, GtpError
from ponnuki.gtp._server import serve

__all__ = ["Candidate", "Clock", "Engine", "EngineError", "EngineTimeoutError", "GtpError", "serve"]
