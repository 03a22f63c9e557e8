"""The Go Text Protocol, version 2: be an engine with `serve`, or drive one with `Engine`."""

from ponnuki._analysis.candidates import Analysis, Candidate
from ponnuki._support.clock import Clock
from ponnuki.gtp._client import Engine
from ponnuki.gtp._protocol import EngineError, EngineTimeoutError, GtpError
from ponnuki.gtp._server import serve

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
