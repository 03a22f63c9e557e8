"""Runs the benchmarks, and prints Markdown."""

import argparse
import warnings
from pathlib import Path

import ponnuki
from benchmarks import (
    against,
    analysis,
    arrays,
    batches,
    boards,
    calls,
    datasets,
    environments,
    games,
    katago,
    kernels,
    memory,
    outcomes,
    porting,
    records,
    report,
    search,
    self_play,
)

SUITES = {
    "arrays": arrays,
    "calls": calls,
    "boards": boards,
    "batches": batches,
    "analysis": analysis,
    "outcomes": outcomes,
    "search": search,
    "self_play": self_play,
    "porting": porting,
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
    choice.add_argument(
        "--only", action="append", choices=[*SUITES, "kernels", "memory"], help="may be repeated"
    )
    choice.add_argument("--publish", action="store_true", help="rewrite the tables and the chart in docs/")
    parser.add_argument("--against", metavar="COMMIT", help="list the rows that are slower than in a commit")
    arguments = parser.parse_args()
    if ponnuki.BACKEND != "cython":
        parser.error("the compiled core is not in use")
    if missing := [str(folder) for folder in arguments.folders if not folder.is_dir()]:
        parser.error(f"not a folder: {', '.join(missing)}")
    if arguments.against:
        suites = arguments.only or [*SUITES]
        if arguments.publish or not SUITES.keys() >= set(suites):
            parser.error("--against goes with neither --publish, nor the kernels and memory suites")
        raise SystemExit(0 if against.run(arguments.against, suites, arguments.folders) else 1)

    warnings.simplefilter("ignore", ponnuki.sgf.SgfWarning)  # some real records have no komi
    wanted, results = arguments.only or [*SUITES, "kernels", "memory"], []
    real = {size: games.collect(arguments.folders, size) for size in (19, 9)}
    chosen = {size: found or games.generate(size) for size, found in real.items()}
    kinds = [f"{len(chosen[n])} {'real' if real[n] else 'random'} {n}x{n}" for n in chosen]
    setting = f"{report.machine()}\nGames: {' and '.join(kinds)}.\n"
    print(setting, report.HEADING, sep="\n")
    for name, suite in SUITES.items():
        if name in wanted:
            for result in suite.run(chosen):
                results.append(result)
                print(report.rows(result), flush=True)
    sections = {}
    if "kernels" in wanted:
        sections["kernels"] = report.kernel_rows(list(kernels.run(chosen)), ponnuki.SIMD)
    if "memory" in wanted:
        sections["memory"] = report.side_by_side({"resident": dict(memory.run(chosen[19]))})
    print("", *sections.values(), sep="\n\n")
    if arguments.publish:
        sections["results"] = f"{setting}\n{report.published_rows(results)}"
        for name, text in sections.items():
            report.replace_section(DOCS / "performance.md", name, text)
        report.draw_chart(results, DOCS / "performance.png")


if __name__ == "__main__":
    main()
