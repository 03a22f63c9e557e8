"""The Go Text Protocol, version 2: be an engine with `serve`, or drive one with `Engine`."""

from ponnuki.gtp._client import Engine
from ponnuki.gtp._protocol import EngineError, EngineTimeoutError, GtpError
from ponnuki.gtp._server import serve
from ponnuki.search._analysis import Analysis, Candidate
from ponnuki.search._clock import Clock

__all__ = [
    "Analysis",
    "Candidate",
    "Clock",
    "Engine",
    "EngineError",
    "EngineTimeoutError",
    "GtpError",
    "serve",
]
