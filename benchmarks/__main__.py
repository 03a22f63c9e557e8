"""Runs the benchmarks, and prints Markdown."""

import argparse
from pathlib import Path

import ponnuki
from benchmarks import (
    analysis,
    arrays,
    batches,
    boards,
    calls,
    datasets,
    environments,
    games,
    katago,
    memory,
    records,
    report,
    search,
)

SUITES = {
    "arrays": arrays,
    "calls": calls,
    "boards": boards,
    "batches": batches,
    "analysis": analysis,
    "search": search,
    "katago": katago,
    "records": records,
    "datasets": datasets,
    "environments": environments,
}
DOCS = Path(__file__).parent.parent / "docs"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="real records (default: seeded random games)")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", action="append", choices=[*SUITES, "memory"], help="may be repeated")
    choice.add_argument("--publish", action="store_true", help="rewrite the tables and the chart in docs/")
    arguments = parser.parse_args()
    if ponnuki.BACKEND != "cython":
        parser.error("the compiled core is not in use")
    if missing := [str(folder) for folder in arguments.folders if not folder.is_dir()]:
        parser.error(f"not a folder: {', '.join(missing)}")

    lines, results = [], []

    def emit(text: str) -> None:
        lines.append(text)
        print(text, flush=True)

    real = {size: games.collect(arguments.folders, size) for size in (19, 9)}
    chosen = {size: found or games.generate(size) for size, found in real.items()}
    kinds = [f"{len(chosen[n])} {'real' if real[n] else 'random'} {n}x{n}" for n in chosen]
    emit(f"{report.machine()}\nGames: {' and '.join(kinds)}.\n\n{report.HEADING}")
    for name, suite in SUITES.items():
        for result in suite.run(chosen) if name in (arguments.only or SUITES) else ():
            results.append(result)
            emit(report.rows(result))
    if "memory" in (arguments.only or ["memory"]):
        emit("\n| memory | resident |\n|---|---|")
        for title, amount in memory.run(chosen[19]):
            emit(f"| {title} | {amount} |")
    if arguments.publish:
        report.replace_section(DOCS / "performance.md", "\n".join(lines))
        report.draw_chart(results, DOCS / "performance.png")


if __name__ == "__main__":
    main()
