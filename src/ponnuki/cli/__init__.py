"""The `ponnuki` command."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence

from ponnuki import BACKEND, SIMD, __version__
from ponnuki.cli import _convert, _dataset, _gtp, _match, _replay, _score, _show
from ponnuki.cli._common import complain, describe
from ponnuki.gtp import GtpError

__all__ = ["main"]

_COMMANDS = {
    "replay": _replay,
    "score": _score,
    "show": _show,
    "convert": _convert,
    "dataset": _dataset,
    "gtp": _gtp,
    "match": _match,
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ponnuki",
        description="Replay, count, show and convert Go records, and run engines.",
        epilog="Each command has examples under --help, as in: ponnuki replay --help",
    )
    version = f"ponnuki {__version__} ({BACKEND} backend), SIMD {SIMD}"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=module.SUMMARY,
            description=module.SUMMARY,
            epilog=f"examples:{module.EXAMPLES}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Return 0 for success, 1 for a failure and 130 for Ctrl-C; bad usage exits with 2."""
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *details, **options: complain(f"warning: {message}")
            status: int = _COMMANDS[arguments.command].run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python must not flush to it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (GtpError, OSError, ValueError) as error:
        complain(describe(error))
        return 1
    except MemoryError as error:
        complain(f"out of memory: {error}" if str(error) else "out of memory")
        return 1
    except KeyboardInterrupt:
        complain("interrupted")
        return 130
    return status
