"""Results as Markdown tables and a chart."""

from __future__ import annotations

import contextlib
import importlib.metadata
import os
import platform
import re
from pathlib import Path

from benchmarks.harness import FALLBACK, OURS, Result, peer

HEADING = "| work | ponnuki | beside | its time | ponnuki is |\n|---|--:|---|--:|---|"
_PACKAGES = ["ponnuki", "numpy", "open-spiel", "spooky-go", "envpool", "pgx", "sgfmill", "numba"]
_CHARTED = [
    "`step`, int8",
    "`Board.play`",
    "`play` and `legal_mask`",
    "`copy` at move 200",
    "`Batch.step`, 19x19",
    "`Batch.step`, 9x9",
    "playouts, 19x19",
    "SGF read and replay",
]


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
        if name in result.floors or ours > seconds:
            verdict = f"{ours / seconds:.2f}x its time"
        else:
            verdict = f"{three_digits(seconds / ours)}x as fast"
        lines.append(f"{lead}| {name} | {duration(seconds)} | {verdict} |")
        lead = "| | "
    return "\n".join(lines or [f"{lead}| | | |"])


def replace_section(path: Path, text: str) -> None:
    before, start, rest = path.read_text("utf-8").partition("<!-- results -->\n")
    path.write_text(before + start + text + rest[rest.index("\n<!-- end of results -->") :], "utf-8")


def draw_chart(results: list[Result], path: Path) -> None:
    peer("matplotlib").use("Agg")
    figure, grid = peer("matplotlib.pyplot").subplots(4, 2, figsize=(11, 7.6), layout="constrained")
    by_work = {result.work: result for result in results}
    for axes, work in zip(grid.flat, _CHARTED, strict=True):
        result = by_work[work]
        names = sorted(result.seconds, key=result.seconds.__getitem__)
        times = [result.seconds[name] for name in names]
        colors = {OURS: "#1565c0", FALLBACK: "#9cc3ee", **dict.fromkeys(result.floors, "#d9d9d9")}
        labels = [name.replace("`", "") + " (floor)" * (name in result.floors) for name in names]
        bars = axes.barh(labels, times, color=[colors.get(name, "#7a7a7a") for name in names], log=True)
        axes.bar_label(bars, map(duration, times), padding=4, fontsize=9)
        # Every panel spans as many decades, so that a ratio has one length throughout.
        axes.set(xlim=(times[0] / 3, times[0] * 1e5), ylim=(len(names) - 0.4, -0.6))
        axes.set_title(
            f"{work.replace('`', '')}: time a {result.unit}", loc="left", fontsize=10, weight="bold"
        )
        axes.tick_params(which="both", length=0, labelbottom=False, labelsize=9)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.suptitle("From Python, on one thread. Shorter is faster; the scale is logarithmic.", fontsize=10)
    figure.savefig(path, dpi=100)
