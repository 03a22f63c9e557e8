"""Times each row of the benchmarks with this checkout and with an earlier commit, in turns.

Both run today's benchmarks, each in a process of its own. Such a process prints the name of its next row.
It then times one turn for each line `time` that it reads, and goes on at any other line.
"""

from __future__ import annotations

import contextlib
import faulthandler
import importlib
import math
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import ponnuki
from benchmarks import games, harness, report

ROOT = Path(__file__).parent.parent
_TOLERANCE = 1.05
_TURNS, _MAX_SECONDS = 15, 4.0
_PATIENCE = 120  # seconds for one answer; an old commit can take hours over a row that is quick today


class Side:
    """A process that runs one suite. `work` is the row that it has come to, or "" once it has ended."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin
        assert process.stdout
        self._process, self._requests, self._answers = process, process.stdin, process.stdout
        self.work = self._answers.readline().strip()

    def _ask(self, request: str) -> str:
        """Return the answer, or "" if the process has ended."""
        if self._process.poll() is not None:
            return ""
        print(request, file=self._requests, flush=True)
        if not (line := self._answers.readline()):
            self._process.wait()  # so that the next request does not meet a closed pipe
        return line.strip()

    def time_a_turn(self) -> float:
        """Return NaN if the row's result was wrong, or if the process has died."""
        return float(self._ask("time") or math.nan)

    def go_on(self) -> None:
        self.work = self._ask("next")

    def has_crashed(self) -> bool:
        return not self.work and self._process.wait() != 0


@contextlib.contextmanager
def side(suite: str, folders: list[Path], site: Path | None = None) -> Iterator[Side]:
    command = [sys.executable, "-m", "benchmarks.against", suite, *map(os.path.abspath, folders)]
    environment = os.environ | ({"PYTHONPATH": str(site)} if site else {})
    with subprocess.Popen(
        command, cwd=ROOT, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield Side(process)
        finally:
            process.kill()


def install(commit: str, folder: Path) -> Path:
    """Build a commit in pip's own build environment, and return the folder that it is installed in."""
    archive, site = folder / "source.tar", folder / "site"
    subprocess.run(["git", "archive", "--prefix=ponnuki/", "-o", archive, commit], cwd=ROOT, check=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--target", str(site), str(archive)], check=True)
    return site


def best_times(now: Side, then: Side) -> tuple[float, float]:
    turns, deadline = list[tuple[float, float]](), time.monotonic() + _MAX_SECONDS
    while len(turns) < 2 or (len(turns) < _TURNS and time.monotonic() < deadline):
        turns.append((now.time_a_turn(), then.time_a_turn()))
    new, old = np.min(turns, axis=0)  # which is NaN if any turn was
    return new, old


def compare(site: Path, suites: list[str], folders: list[Path]) -> bool:
    """Print both times for each row, and then the rows that need a look. Tell whether all is well."""
    slower, left_out, failed, compared = [], [], [], 0
    print("| work | now | then | ratio |\n|---|--:|--:|--:|")
    for suite in suites:
        with side(suite, folders) as now, side(suite, folders, site) as then:
            while work := now.work:
                new, old = best_times(now, then) if then.work == work else (now.time_a_turn(), math.nan)
                if math.isnan(new):
                    failed.append(work)
                elif math.isnan(old):
                    left_out.append(work)
                else:
                    compared += 1
                    print(f"| {work} | {report.duration(new)} | {report.duration(old)} | {new / old:.2f} |")
                if new > old * _TOLERANCE:
                    slower.append(f"{work}: {new / old:.2f}x")
                if then.work == work:
                    then.go_on()
                now.go_on()
            if now.has_crashed():
                failed.append(f"the suite {suite}, which crashed")
            if then.work or then.has_crashed():
                left_out.append(f"the rest of the suite {suite}")
    lists = {
        "Not compared, since that commit cannot run it in time": left_out,
        "Failed": failed,
        "Over 5% slower": slower,
    }
    for title, rows in lists.items():
        print(f"\n{title}:", *rows or ["no row"], sep="\n- ")
    return compared > 0 and not (slower or failed)


def run(commit: str, suites: list[str], folders: list[Path]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        return compare(install(commit, Path(folder)), suites, folders)


def answer(value: object) -> str:
    """Print an answer, and return the next request. The process ends if it takes too long over that."""
    faulthandler.cancel_dump_traceback_later()
    print(value, flush=True)
    request = input()
    faulthandler.dump_traceback_later(_PATIENCE, exit=True)
    return request


def race_on_request(
    work: str, unit: str, contestants: Sequence[harness.Contestant | None], seconds_per_round: float = 0.03
) -> harness.Result:
    """Stand in for `harness.race`, and time ponnuki alone. A row that it cannot run takes NaN seconds."""
    ours, seconds = next(filter(None, contestants)), math.nan
    try:
        is_right = bool(ours.check(ours.run()))
    except (AttributeError, NameError, TypeError, ValueError):  # the commit lacks a call or an option
        is_right = False
    request = answer(work)
    while request == "time":
        times: list[float] = []
        while is_right and sum(times) < seconds_per_round:
            started = time.perf_counter()
            outcome = ours.run()
            times.append(time.perf_counter() - started)
            del outcome
        seconds = min(times, default=math.nan) / ours.units
        request = answer(seconds)
    return harness.Result(work, unit, {harness.OURS: seconds}, [], {})


if __name__ == "__main__":
    if ponnuki.BACKEND != "cython":
        raise SystemExit(f"{ponnuki.__file__} has no compiled core")
    warnings.simplefilter("ignore")
    harness.race = race_on_request  # before the suite imports it
    records = [Path(folder) for folder in sys.argv[2:]]
    chosen = {size: games.collect(records, size) or games.generate(size) for size in (19, 9)}
    list(importlib.import_module(f"benchmarks.{sys.argv[1]}").run(chosen))
