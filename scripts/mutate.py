"""Plants faults in Python files with cosmic-ray, one at a time, and lists those that no test notices.

It works on a copy of the checkout, whose core must have been built in place. The suite first runs once, to
learn which tests reach which lines. Each mutant then meets those tests first, until its time is up.
"""

from __future__ import annotations

import argparse
import concurrent.futures
import difflib
import functools
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import coverage
from cosmic_ray import ast, mutating, plugins

ROOT = Path(__file__).resolve().parent.parent
COPIED = [
    "src",
    "tests",
    "docs",
    "examples",
    "benchmarks",
    "README.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "LICENSE",
    "pyproject.toml",
]
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
SETTINGS = {"PONNUKI_TEST_DATA": "", "PONNUKI_TEST_BACKENDS": "cython,python"}


class Mutant(NamedTuple):
    path: Path
    line: int
    operator: Any
    occurrence: int


def mutants_by_place(path: Path) -> list[list[Mutant]]:
    """Return the mutants of each place in a file. A draw of places does not favour those that have many."""
    nodes, places = list(ast.ast_nodes(ast.get_ast_from_path(ROOT / path))), dict[object, list[Mutant]]()
    for kind in map(plugins.get_operator, plugins.operator_names()):
        if not kind.arguments():
            operator = kind()
            found = ((node, span) for node in nodes for span in operator.mutation_positions(node))
            for occurrence, (node, span) in enumerate(found):
                if not is_in_annotation(node):
                    places.setdefault(span, []).append(Mutant(path, span[0][0], operator, occurrence))
    return list(places.values())


def is_in_annotation(node: Any) -> bool:
    while node.parent is not None:
        if node.parent.type == "tfpdef" or node.get_previous_sibling() == "->":
            return True
        if node.parent.type == "annassign" and node is node.parent.children[1]:
            return True
        node = node.parent
    return False


def copy_checkout(source: Path, folder: Path) -> Path:
    folder.mkdir()
    for name in COPIED:
        (shutil.copytree if (source / name).is_dir() else shutil.copy)(source / name, folder / name)
    return folder


def environment_for(checkout: Path) -> dict[str, str]:
    """The path is absolute, so that a test's subprocess finds this copy from any folder."""
    return os.environ | SETTINGS | {"PYTHONPATH": str(checkout / "src")}


def survey(checkout: Path, folder: Path, jobs: int) -> None:
    """Run the whole suite, and leave in a folder each test's lines and its time."""
    folder.mkdir(parents=True, exist_ok=True)
    (settings := folder / "settings.ini").write_text("[run]\nrelative_files = True\n")
    options = [f"-n{jobs}", "--cov=src", "--cov-context=test", "--cov-report=", f"--cov-config={settings}"]
    environment = environment_for(checkout) | {"COVERAGE_FILE": str(folder / "lines")}
    subprocess.run(
        [*PYTEST, *options, f"--junitxml={folder}/times.xml"], cwd=checkout, env=environment, check=True
    )


def tests_for(mutant: Mutant, folder: Path, seconds: float) -> list[str]:
    """Return the tests that fit in the time, with those first that are likeliest to notice a mutant.

    Coverage misses a line that runs on import, in a subprocess, under Numba or behind a cache. So the tests
    that reach the line are followed by their neighbours, and then by any others.
    """
    (data := coverage.CoverageData(str(folder / "lines"))).read()
    by_line, times = data.contexts_by_lineno(mutant.path.as_posix()), test_times(folder)
    in_the_file = {context.rpartition("|")[0] for contexts in by_line.values() for context in contexts}
    on_the_line = {context.rpartition("|")[0] for context in by_line.get(mutant.line, ())}
    modules = {test.partition("::")[0] for test in on_the_line - {""} or in_the_file}

    def rank(test: str) -> tuple[bool, bool, bool, float]:
        is_a_neighbor = test.partition("::")[0] in modules
        return test not in on_the_line, not is_a_neighbor, test not in in_the_file, times[test]

    tests = sorted(times, key=rank)
    return [test for test in tests if (seconds := seconds - times[test]) > 0 or test == tests[0]]


@functools.cache
def test_times(folder: Path) -> dict[str, float]:
    return {
        f"{case.attrib['classname'].replace('.', '/')}.py::{case.attrib['name']}": float(case.attrib["time"])
        for case in ElementTree.parse(folder / "times.xml").iter("testcase")
        if len(case) == 0  # it neither failed nor was skipped
    }


def survivor(mutant: Mutant, checkout: Path, folder: Path, seconds: float) -> str | None:
    """Return a mutant as a diff if it passes its tests, and otherwise None."""
    before, tests = (checkout / mutant.path).read_text("utf-8"), tests_for(mutant, folder, seconds)
    after = mutating.mutate_code(before, mutant.operator, mutant.occurrence)
    with tempfile.TemporaryDirectory() as temporary:
        copy = copy_checkout(checkout, Path(temporary, "copy"))
        (copy / mutant.path).write_text(after, "utf-8")
        (copy / "chosen").write_text("\n".join(tests), "utf-8")
        command, limit = [*PYTEST, "-x", "@chosen"], 20 + (2 * seconds)
        try:
            run = subprocess.run(
                command, cwd=copy, env=environment_for(copy), capture_output=True, timeout=limit
            )
            if run.returncode:
                return None
        except subprocess.TimeoutExpired:
            return None
    changes = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""))[3:]
    return "\n".join([f"{mutant.path}:{mutant.line} passes {len(tests)} tests", *changes])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="files or folders below src/")
    parser.add_argument("--count", type=int, default=10, help="mutants to draw at random (10)")
    parser.add_argument("--seed", type=int, help="for the same draw again")
    parser.add_argument("--seconds", type=float, default=30, help="of tests for one mutant, at most (30)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes (one for each core)")
    parser.add_argument(
        "--reuse", action="store_true", help="keep the last survey, if no line has moved since"
    )
    arguments, folder = parser.parse_args(), ROOT / "build" / "mutation"
    files = [file for path in arguments.paths for file in (sorted(path.rglob("*.py")) or [path])]
    places = [place for file in files for place in mutants_by_place(file.resolve().relative_to(ROOT))]
    rng = random.Random(arguments.seed)
    mutants = [rng.choice(place) for place in rng.sample(places, min(arguments.count, len(places)))]
    with tempfile.TemporaryDirectory() as temporary:
        checkout, survivors = copy_checkout(ROOT, Path(temporary, "checkout")), 0
        if not arguments.reuse:
            survey(checkout, folder, arguments.jobs)
        run = functools.partial(survivor, checkout=checkout, folder=folder, seconds=arguments.seconds)
        with concurrent.futures.ThreadPoolExecutor(arguments.jobs) as pool:
            for report in filter(None, pool.map(run, mutants)):
                print(report, flush=True)
                survivors += 1
    print(f"{len(mutants) - survivors} of {len(mutants)} mutants were killed")


if __name__ == "__main__":
    main()
