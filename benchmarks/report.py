"""Results as Markdown tables and a chart."""

from __future__ import annotations

import collections
import contextlib
import dataclasses
import importlib.metadata
import os
import platform
import re
from pathlib import Path

from benchmarks.harness import FALLBACK, OURS, Result, peer

HEADING = (
    "| work | ponnuki takes | compared with | which takes | so ponnuki | how that work differs |\n"
    "|---|--:|---|--:|---|---|"
)
_PACKAGES = ["ponnuki", "numpy", "open-spiel", "spooky-go", "envpool", "pgx", "mctx", "sgfmill", "numba"]
_CHARTED = [
    "`step`, int8",
    "`Board.play`",
    "`play` and `legal_actions()`",
    "`copy` at move 200",
    "`Batch.step`, 19x19",
    "`Batch.step` with `out=`, 19x19",
    "playouts, 19x19",
    "SGF read and replay",
]


# The rows that the manual shows: each work, with the start of the name of what it is compared with.
_PUBLISHED = {
    "`step`, int8": ("`board.copy()`", "a plain NumPy", FALLBACK),
    "`step`, a stack of 1": ("`board.copy()`",),
    "`step`, a stack of 256": ("`board.copy()`",),
    "`step` in place, from Cython": ("`step`",),
    "`step` in place, from Numba": ("`step`",),
    "`legal_mask`, ko point, mid-game": ("`board.copy()`",),
    "`Board.from_array`, mid-game": ("`board.copy()`",),
    "`Board.play`": ("OpenSpiel", "spooky-go"),
    "`play` and `legal_actions()`": ("OpenSpiel",),
    "`play` and `legal_actions().tolist()`": ("OpenSpiel", "spooky-go"),
    "`copy` at move 1": ("spooky-go",),
    "`copy` at move 200": ("OpenSpiel", "spooky-go"),
    "`Batch.step`, 19x19": ("OpenSpiel", "envpool", "pgx"),
    "`Batch.step` with `out=`, 19x19": ("`fill`",),
    "`Batch.step` with `out=`, 9x9": ("`fill`", "OpenSpiel"),
    "`Batch.step` with `out=`, one game": ("`board.copy()`",),
    "`Batch.step` with `out=`, two threads": ("itself",),
    "`Batch.step`, KataGo's inputs": ("OpenSpiel",),
    "playouts, 19x19": ("OpenSpiel",),
    "tactical playouts, 19x19": ("uniform",),
    "`outcome()` of a 19x19 game, Japanese rules": ("a uniform",),
    "`Batch.step`, 9x9, judged endings, games played out": ("itself",),
    "`Batch.step`, 9x9, judged endings, games with random passes": ("itself",),
    "`Search`, 19x19, Japanese rules, a likely pass": ("itself",),
    "`self_play`, 9x9, Japanese rules, an unlikely pass": ("itself",),
    "`self_play`, 9x9, Japanese rules, flat logits": ("itself",),
    "`Search`, 19x19": ("a Python loop", "mctx"),
    "`Search`, 19x19, with leads and ownership": ("itself",),
    "`self_play`, 9x9": ("`Search.run`",),
    "SGF read and replay": ("sgfmill",),
    "a shuffled epoch": ("`observe",),
    "a shuffled epoch, with policies and ownership": ("itself",),
    "`dataset.open`, ten million in 50 folders": ("itself",),
}


def three_digits(number: float) -> str:
    return f"{float(f'{number:.3g}'):,g}"


def duration(seconds: float) -> str:
    scale, name = (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs") if seconds >= 1e-6 else (1e9, "ns")
    return f"{three_digits(seconds * scale)} {name}"


def machine() -> str:
    processor = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    versions = [f"Python {platform.python_version()}"]
    for name in _PACKAGES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions.append(f"{name} {importlib.metadata.version(name)}")
    hardware = f"{processor}, {os.cpu_count()} cores, {platform.system()} {platform.machine()}"
    return f"{hardware}. {', '.join(versions)}."


def rows(result: Result) -> str:
    ours, lines = result.seconds[OURS], []
    lead = f"| {result.work} | {duration(ours)} a {result.unit} "
    for name, seconds in result.seconds.items():
        if name == OURS:
            continue
        verdict = f"takes {ours / seconds:.2f}x as long"
        if ours < seconds:
            verdict = f"is {three_digits(seconds / ours)}x as fast"
        lines.append(f"{lead}| {name} | {duration(seconds)} | {verdict} | {result.differences[name]} |")
        lead = "| | "
    return "\n".join(lines or [f"{lead}| | | | |"])


def published_rows(results: list[Result]) -> str:
    by_work, lines = {result.work: result for result in results}, [HEADING]
    for work, others in _PUBLISHED.items():
        result = by_work[work]
        seconds = {
            name: time for name, time in result.seconds.items() if name == OURS or name.startswith(others)
        }
        lines.append(rows(dataclasses.replace(result, seconds=seconds)))
    return "\n".join(lines)


def kernel_rows(results: list[Result], best: str) -> str:
    """Return a table with a column for each set of kernels, of which `best` is in use."""
    columns: dict[str, dict[str, str]] = collections.defaultdict(dict)
    for result in results:
        for name, seconds in result.seconds.items():
            ratio = "" if name == OURS else f" ({seconds / result.seconds[OURS]:.2f}x)"
            columns[f'`"{best if name == OURS else name}"`'][result.work] = duration(seconds) + ratio
    return side_by_side(columns)


def side_by_side(columns: dict[str, dict[str, str]]) -> str:
    lines = [f"| | {' | '.join(columns)} |", f"|---|{'--:|' * len(columns)}"]
    for name in next(iter(columns.values())):
        lines.append(f"| {name} | {' | '.join(column[name] for column in columns.values())} |")
    return "\n".join(lines)


def tally(hits: list[bool]) -> str:
    return f"{sum(hits) / len(hits):.1%} ({sum(hits)} of {len(hits)})"


def replace_section(path: Path, name: str, text: str) -> None:
    before, start, rest = path.read_text("utf-8").partition(f"<!-- {name} -->\n")
    path.write_text(before + start + text + rest[rest.index(f"\n<!-- end of {name} -->") :], "utf-8")


def draw_chart(results: list[Result], path: Path) -> None:
    peer("matplotlib").use("Agg")
    figure, grid = peer("matplotlib.pyplot").subplots(4, 2, figsize=(11, 7.6), layout="constrained")
    by_work = {result.work: result for result in results}
    for axes, work in zip(grid.flat, _CHARTED, strict=True):
        result = by_work[work]
        names = sorted(result.seconds, key=result.seconds.__getitem__)
        times = [result.seconds[name] for name in names]
        colors = {OURS: "#1565c0", FALLBACK: "#9cc3ee", **dict.fromkeys(result.floors, "#c4c4c4")}
        labels = [name.replace("`", "") + " (floor)" * (name in result.floors) for name in names]
        axes.scatter(times, labels, s=60, color=[colors.get(name, "#7a7a7a") for name in names], zorder=2)
        for label, time in zip(labels, times, strict=True):
            axes.annotate(duration(time), (time, label), (8, -3), textcoords="offset points", fontsize=9)
        # Every panel spans as many decades, so that a ratio has one length throughout.
        axes.grid(axis="x", color="#ececec")
        axes.set(xscale="log", xlim=(times[0] / 3, times[0] * 1e5), ylim=(len(names) - 0.4, -0.6))
        axes.set_title(
            f"{work.replace('`', '')}: time a {result.unit}", loc="left", fontsize=10, weight="bold"
        )
        axes.tick_params(which="both", length=0, labelbottom=False, labelsize=9)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.suptitle(
        "From Python, on one thread. Left is faster; each grid line is ten times the one before.", fontsize=10
    )
    figure.savefig(path, dpi=100)
