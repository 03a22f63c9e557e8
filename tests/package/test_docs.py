"""The examples in the docs, and the example programs."""

import doctest
import inspect
import re

import numpy as np
import pytest
from helpers import ROOT, copy_examples, run_python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.skipif(not (ROOT / "src").is_dir(), reason="a wheel is tested without the source")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    missing = [target for target in targets if not (page.parent / target).exists()]
    assert missing == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        if path.exists():
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def sessions_of(page):
    """Group a page's examples by the optional package that they need, which then skips only its own."""
    sessions = {}
    for block in re.findall(r"(?s)```pycon\n(.*?)```", page.read_text("utf-8")):
        needed = next((name for name in ("numba", "pettingzoo", "gymnasium", "torch") if name in block), None)
        sessions.setdefault(needed, []).append(block)
    return [
        pytest.param(page, needed, "\n".join(blocks), id=f"{page.name}-{needed}")
        for needed, blocks in sessions.items()
    ]


@pytest.mark.parametrize(
    ("page", "needed", "text"), [session for page in PAGES for session in sessions_of(page)]
)
def test_doctests(go, page, needed, text, tmp_path, monkeypatch):
    if go.BACKEND == "python" and needed == "numba":
        pytest.skip("Numba needs the compiled core")
    if needed:
        pytest.importorskip(needed)
    copy_examples(tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {"ponnuki": go, "np": np} if needed else {}
    test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
    assert doctest.DocTestRunner().run(test).failed == 0


def test_the_random_game(go):
    result = run_python(ROOT / "examples" / "random_game.py")
    assert go.Board.from_text(result.stdout.rsplit("\n", 2)[0]).stones.any()
    assert f"on the {go.BACKEND} backend" in result.stdout


def test_the_tree_search(go, tmp_path):
    path = tmp_path / "game.sgf"
    result = run_python(ROOT / "examples" / "tree_search.py", "--size", 3, "--simulations", 10, "-o", path)
    assert str(go.sgf.load(path).board(strict=True)) in result.stdout


def test_alphazero_resumes(compiled, tmp_path):
    pytest.importorskip("torch")
    for generations in (1, 2):
        options = ["--size", 3, "--evaluations", 20_000, "--generations", generations]
        result = run_python(ROOT / "examples" / "alphazero.py", tmp_path, *options)
        assert re.findall(r"generation (\d)", result.stdout) == [str(generations)], result.stderr
    assert re.search(r" 4[0-2],\d+ evaluations", result.stdout)  # the first generation's are counted too
    games = compiled.dataset.open(sorted(tmp_path.glob("games-*")))
    positions = games[games.policy_mask()]
    assert np.allclose(positions["policy"].sum(axis=1), 1, atol=1e-4)
    assert not positions["policy"][~positions["legal_mask"]].any()


def test_the_commands_in_the_manual(go, tmp_path):
    copy_examples(tmp_path)
    sessions = re.findall(r"\$ ponnuki (.*)\n([^`]*)", (ROOT / "docs" / "cli.md").read_text("utf-8"))
    assert len(sessions) >= 5
    for arguments, expected in sessions:
        output = run_python("-m", "ponnuki", *arguments.split(), cwd=tmp_path).stdout.replace("\\", "/")
        assert output == expected


# A signature stands on a line of its own, or in the first column of a table.
SIGNATURE = r"(?m)(?:^|^\| `|`, `)(?:\w+\.)?(\w+)\(((?:\w+, )*(?:\*, )?\w+=(?:[^()`]|\(\))*)\)(?:$|`)"


def test_the_manual_s_default_arguments_are_the_real_ones(compiled):
    go, compared = compiled, 0
    owners = [go, go.sgf, go.gtp, go.search, go.dataset, go.symmetry, go.Board, go.Batch, go.sgf.Game]
    owners += [go.sgf.Node, go.gtp.Engine, go.dataset.Positions, go.search.Search, go.search.Bot]
    owners += [go.search.SelfPlay, go.search.Result]

    def defaults_of(call):
        parameters = inspect.signature(call).parameters.values()
        return {p.name: p.default for p in parameters if p.default is not p.empty}.items()

    for name in ["api", "datasets", "gtp", "life", "records", "search", "self-play", "training"]:
        text = re.sub(r"(?s)```pycon.*?```", "", (ROOT / "docs" / f"{name}.md").read_text("utf-8"))
        for called, listed in re.findall(SIGNATURE, text):
            calls = [getattr(owner, called) for owner in owners if callable(getattr(owner, called, None))]
            if calls and "bot." not in listed:  # those are examples
                shown = defaults_of(eval(f"lambda {' '.join(listed.split())}: None", vars(go).copy()))
                assert any(shown <= defaults_of(call) for call in calls), f"{called}({listed})"
                compared += len(shown)
    assert compared > 150
