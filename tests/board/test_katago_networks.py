"""The example's reader of KataGo's networks, held to KataGo itself."""

import gzip
import importlib
import re
import shutil
import sys

import numpy as np
import pytest
from helpers import KATAGO_SETTINGS, ROOT, random_board

WIDTH, POOLED = 6, 4


def random_network(version):
    """Return a small network's file, with every kind of block and activation that its version can have."""
    rng, parts = np.random.default_rng(version), []

    def words(*values):
        parts.extend(f"{value}\n".encode() for value in values)

    def array(count, scale, center=0):
        parts.append(b"@BIN@" + (center + scale * rng.uniform(-1, 1, count)).astype("<f4").tobytes() + b"\n")

    def conv(side, inputs, outputs):
        words("conv", side, side, inputs, outputs, 1, 1)
        array(side * side * inputs * outputs, 1.5 / (side * inputs**0.5))

    def dense(inputs, outputs, has_bias=False):
        words("dense", inputs, outputs)
        array(inputs * outputs, 1.5 / inputs**0.5)
        if has_bias:
            words("bias", outputs)
            array(outputs, 0.5)

    def activation():
        words("act", *[rng.choice(["ACTIVATION_RELU", "ACTIVATION_MISH"])] * (version >= 11))

    def norm(channels):
        words("norm", channels, 1e-5, 1, 1)
        for center in (0, 1, 1, 0):
            array(channels, 0.5, center)
        activation()

    def pooled(side, outputs):
        conv(side, WIDTH, WIDTH), conv(side, WIDTH, POOLED), norm(POOLED), dense(3 * POOLED, WIDTH)
        norm(WIDTH), conv(side, WIDTH, outputs)

    def block(kind):
        words(kind, "block", *[1] * ("nested" in kind))
        norm(WIDTH)
        if kind == "gpool_block":
            return pooled(3, WIDTH)
        conv(3, WIDTH, WIDTH)
        if "nested" in kind:
            block("ordinary_block")
        return norm(WIDTH), conv(3, WIDTH, WIDTH)

    kinds = ["ordinary_block", "gpool_block", *["nested_bottleneck_block"] * (version >= 11)]
    policies = 4 if version >= 16 else 2 if version >= 12 else 1
    words(
        "random",
        version,
        22,
        19,
        *[20, 25, 15, 30, 40, 0.25, 30] * (version >= 13),
        *[0] * 8 * (version >= 15),
    )
    words("trunk", len(kinds), WIDTH, WIDTH, WIDTH, POOLED, POOLED, *[0] * 6 * (version >= 15))
    conv(3, 22, WIDTH), dense(19, WIDTH), [block(kind) for kind in kinds], norm(WIDTH)
    words("policy"), pooled(1, policies)
    if version >= 15:
        dense(3 * POOLED, WIDTH, has_bias=True), activation(), dense(WIDTH, policies)
    else:
        dense(3 * POOLED, policies)
    (
        words("value"),
        conv(1, WIDTH, POOLED),
        norm(POOLED),
        dense(3 * POOLED, WIDTH, has_bias=True),
        activation(),
    )
    dense(WIDTH, 3, has_bias=True), dense(WIDTH, 6 if version >= 9 else 4, has_bias=True), conv(1, POOLED, 1)
    return gzip.compress(b"".join(parts))


@pytest.fixture
def reader(compiled, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.syspath_prepend(ROOT / "examples" / "katago")
    monkeypatch.delitem(sys.modules, "network", raising=False)
    return importlib.import_module("network")


@pytest.mark.parametrize("version", range(8, 17))
def test_a_network_gives_katago_s_own_outputs(compiled, reader, version, tmp_path):
    if (program := shutil.which("katago")) is None:
        pytest.skip("KataGo is not installed")
    (path := tmp_path / "random.bin.gz").write_bytes(random_network(version))
    (tmp_path / "gtp.cfg").write_text(KATAGO_SETTINGS)
    evaluator, rng = reader.Evaluator(path), np.random.default_rng(0)
    with compiled.gtp.Engine([program, "gtp", "-model", path, "-config", tmp_path / "gtp.cfg"]) as engine:
        for size, rules, optimism in ((9, "tromp-taylor", 0.2), ((7, 10), "japanese", 1)):
            board = random_board(
                compiled, rng, size, 21, rules
            )  # White is to move, and KataGo speaks for White
            engine.set_board(board)
            engine.send("kata-set-param", "rootPolicyOptimism", optimism)
            text = engine.send("kata-raw-nn", 0)
            theirs = {
                name: np.array(numbers.split(), float)
                for name, numbers in re.findall(r"([a-z]\w+)\s([^a-z]+)", text.replace("e-", "E-"))
            }
            inputs = board.observe("katago", dtype=np.float32)[None], board.observe_globals()[None]
            ours = evaluator.run(*inputs, [optimism])
            weights = np.exp(ours.logits[0]) * board.legal_mask()
            policy = np.nan_to_num([*theirs["policy"], *theirs["policyPass"]])
            variance = theirs["whiteScoreSelfplaySq"] - (theirs["whiteScoreSelfplay"] ** 2)
            assert weights / weights.sum() == pytest.approx(policy, abs=1e-4)
            assert ours.ownership.ravel() == pytest.approx(theirs["whiteOwnership"], abs=1e-4)
            assert [*ours.win, *ours.loss] == pytest.approx(
                [*theirs["whiteWin"], *theirs["whiteLoss"]], abs=1e-4
            )
            assert [*ours.lead, *ours.score_stdev] == pytest.approx(
                [*theirs["whiteLead"], *variance**0.5], abs=0.02
            )


def test_the_policy_is_more_optimistic_below_the_root(compiled, reader, tmp_path):
    (tmp_path / "random.bin.gz").write_bytes(random_network(15))
    evaluator, search = (
        reader.Evaluator(tmp_path / "random.bin.gz"),
        compiled.search.Search(compiled.Board(5), encoding="katago"),
    )
    for optimism in (0.2, 1):
        leaves = search.select()
        outputs = evaluator(leaves)
        assert np.array_equal(outputs[0], evaluator.run(leaves.planes, leaves.globals, [optimism]).logits)
        search.update(leaves, *outputs)


def test_the_example_engine_gives_lizzie_and_q5go_what_they_need(compiled, reader, tmp_path):
    (tmp_path / "random.bin.gz").write_bytes(random_network(14))
    command = [
        sys.executable,
        ROOT / "examples" / "katago" / "engine.py",
        tmp_path / "random.bin.gz",
        "--visits",
        "4",
    ]
    with compiled.gtp.Engine(command, timeout=120) as engine:
        analysis = engine.analyze(compiled.Board(5), visits=3)
        assert (engine.send("name")[:6], engine.genmove(compiled.Board(5)) in range(26)) == ("KataGo", True)
    assert (analysis[0].score_stdev > 0, np.isfinite(analysis[0].lead), analysis.ownership.shape) == (
        True,
        True,
        (5, 5),
    )
