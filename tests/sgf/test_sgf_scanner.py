"""The compiled scanner against the Python one. Under the sanitizers, this is its fuzzer."""

import numpy as np
import pytest

SEEDS = [
    "(;GM[1]SZ[9]AB[aa][bb:cc]PL[W]C[a\\]\r\nb\\\\];W[dd]BL[3]\n;B[](;W[ee]LB[aa:x\\:y])(;LONG[é];W[tt]))",
    "( ;PB[黒\t石]KM [6.5] ;B[aa]W[bb];B[cc][dd];W[A] ;;C[😀]B[ee])",
]
PIECES = [*"()[];\\: \nBWa\0é黒😀", "B[aa]", "(;", "[]", "RN[", "\\]"]


def mutants(count):
    rng = np.random.default_rng(0)
    for number in range(count):
        text = SEEDS[number % 2].replace("é", "e" if number % 4 else "é")
        for _ in range(rng.integers(3)):
            place = rng.integers(1, len(text) + 1)
            text = text[:place] + PIECES[rng.integers(len(PIECES))] + text[place + rng.integers(3) :]
        yield text[: rng.integers(1, len(text))] if number % 10 == 0 else text


def test_it_agrees_or_gives_up(compiled):
    sgf, accepted = compiled.sgf, 0
    whole, skimmer = sgf._parser._compiled_scanner(False), sgf._parser._compiled_scanner(True)
    wanted = sgf._main_line.MAIN_LINE_PROPERTIES | {"RN"}
    for text in mutants(20_000):
        found, skimmed = whole.scan(text, 0, len(text)), skimmer.scan(text, 0, len(text))
        assert (found is None) == (skimmed is None)
        if found is None or sgf._parser._scan_well_formed(text, 0, len(text), False) is None:
            continue
        accepted += 1
        assert (*found, [], True) == sgf._scanner.scan(text, 0, len(text))
        nodes = [
            {name: node[name] for name in node if name in wanted}
            for node in sgf._scanner.main_line_of(found[0])
        ]
        runs = [sgf._main_line.unpacked(part) if isinstance(part, bytes) else [part] for part in skimmed[0]]
        assert ([node for run in runs for node in run], skimmed[1]) == (list(filter(None, nodes)), found[1])
    assert 5000 < accepted < 15_000


@pytest.mark.parametrize("start", [-5, 1, 3, 4, 10**9])
def test_any_start_is_safe(compiled, start):
    assert compiled.sgf._parser._compiled_scanner(False).scan("x(;)", start, 10**9) == (
        (["(", {}, ")"], 4) if start == 1 else None
    )
