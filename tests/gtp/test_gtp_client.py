"""Driving engines: a scripted one, and GNU Go as an independent judge of the rules."""

import os
import select
import sys

import numpy as np
import pytest

SCRIPT = """if True:
    import subprocess, sys, time
    print("=== A banner ===", flush=True)
    for line in sys.stdin:
        name, *words = line.split()
        if name == "die":
            sys.exit("out of \\x1b memory")
        if name == "hang":
            print("deep in thought", file=sys.stderr, flush=True)
            sys.stdout.buffer.write(b"=\\n\\n")
            sys.stdout.flush()
            time.sleep(600)
        if name == "spawn":
            subprocess.Popen(["sh", "-c", 'exec sleep 600 > "$0"', words[0]])
        answer = "? no" if name == "refuse" else "= " + "\\n".join(words)
        ending = {"refuse": "\\r\\n", "returns": "\\r\\r\\n\\r"}.get(name, "\\n")
        sys.stdout.buffer.write((answer + "\\n\\n").replace("\\n", ending).encode())
        sys.stdout.flush()
"""


@pytest.fixture
def engine(go):
    with go.gtp.Engine([sys.executable, "-c", SCRIPT]) as engine:
        yield engine
        engine._process.stop()


def test_answers_and_refusals(go, engine):
    assert (engine.send("echo 1", "b", 2.5), engine.send("echo")) == ("1\nb\n2.5", "")
    with pytest.raises(go.gtp.GtpError, match="^refuse: no$"):
        engine.send("refuse")
    for argument in ("a\ndie", "a\rdie", "a\u2028die", "a # b"):
        with pytest.raises(ValueError, match="line break"):
            engine.send("echo", argument)
    with pytest.raises(ValueError, match="needs a name"):
        engine.send(" ")
    assert engine.send("echo", "still") == "still"


def test_every_carriage_return_is_dropped(engine):
    assert [engine.send("returns a b", timeout=20) for _ in range(2)] == ["a\nb"] * 2


def test_an_engine_that_dies(go, engine):
    with pytest.raises(go.gtp.EngineError, match=r"status 1 at 'die'; it wrote: out of \\x1b memory"):
        engine.send("die")
    with pytest.raises(go.gtp.EngineError, match="has been stopped"):
        engine.send("name")


def test_an_engine_that_hangs(engine):
    engine.send("hang")
    with pytest.raises(
        TimeoutError, match="did not answer 'name' within 0.2 seconds; it wrote: deep in thought"
    ):
        engine.send("name", timeout=0.2)
    assert engine._process.child.poll() is not None


def test_an_engine_that_cannot_start(go):
    with pytest.raises(go.gtp.EngineError, match="cannot start no-such-engine --gtp"):
        go.gtp.Engine("no-such-engine --gtp")
    for command, timeout in [([], 1), (["engine"], 0)]:
        with pytest.raises(ValueError, match="must"):
            go.gtp.Engine(command, timeout=timeout)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_no_process_is_left_behind(engine, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    engine.send("spawn", tmp_path / "pipe")
    with open(tmp_path / "pipe") as pipe:
        engine.close()
        # The pipe ends only when the engine's own child has gone.
        assert select.select([pipe], [], [], 30)[0]
        assert (pipe.read(), engine._process.child.poll()) == ("", 0)


@pytest.mark.parametrize("suicide", [False, True])
@pytest.mark.parametrize("ko", ["simple", "positional", "situational"])
def test_random_games_agree_with_gnugo(go, gnugo, ko, suicide):
    flags = [
        f"--{ko}-{'ko' if ko == 'simple' else 'superko'}",
        "--allow-suicide" if suicide else "--forbid-suicide",
    ]
    rng = np.random.default_rng(0)
    with go.gtp.Engine(gnugo + flags) as engine:

        def actions(*command):
            return sorted(go.from_vertex(vertex, board.shape) for vertex in engine.send(*command).split())

        for size in (3, 3, 4, 5, 9):
            board = go.Board(size, go.Rules(ko, suicide))
            engine.send("boardsize", size)
            engine.send("clear_board")
            while board.move_count < 120 and len(legal := board.legal_actions()[:-1]):
                color = "black" if board.player == go.BLACK else "white"
                # GNU Go's superko options bind only its own moves, so its list is that of simple ko.
                assert set(legal) <= set(theirs := actions("all_legal", color))
                assert ko != "simple" or legal.tolist() == theirs
                board.play(rng.choice(legal))
                engine.send("play", color, go.to_vertex(board.last_move, size))
                assert actions("list_stones", color) == np.flatnonzero(board.stones == -board.player).tolist()
            assert [int(engine.send("captures", color)) for color in "bw"] == [
                board.captures(1),
                board.captures(-1),
            ]


def test_fixed_handicaps_agree_with_gnugo(go, gnugo):
    with go.gtp.Engine(gnugo) as engine:
        for size in range(5, 20):
            for count in range(2, 11):
                engine.send("boardsize", size)
                engine.send("clear_board")
                try:
                    theirs = sorted(
                        go.from_vertex(v, size) for v in engine.send("fixed_handicap", count).split()
                    )
                except go.gtp.GtpError:
                    with pytest.raises(ValueError, match="handicap"):
                        go.Board(size, handicap=count)
                else:
                    assert np.flatnonzero(go.Board(size, handicap=count).stones).tolist() == theirs


@pytest.mark.parametrize(
    ("rules", "known", "told", "komi"),
    [
        ("chinese", [], None, "0.5"),
        ("chinese", ["kata-set-rules"], "kata-set-rules koSIMPLEscoreAREAtaxNONEsui0fpok1", "3.5"),
        (
            "aga",
            ["kata-set-rules", "kgs-rules"],
            "kata-set-rules koSITUATIONALscoreAREAtaxNONEsui0fpok1",
            "2.5",
        ),
        ("chinese", ["kgs-rules"], "kgs-rules chinese", "0.5"),
        ("tromp-taylor", ["kgs-rules"], "kgs-rules chinese", "-2.5"),
        ("ing", ["kgs-rules"], "kgs-rules new_zealand", "3.5"),
        ("bga", ["kgs-rules"], "kgs-rules aga", "0.5"),
        ("korean", ["kgs-rules"], "kgs-rules japanese", "0.5"),
    ],
)
def test_an_engine_is_told_the_rules_and_a_komi_that_gives_the_same_count(go, rules, known, told, komi):
    commands = go.gtp._position.commands_for(go.Board(9, rules, handicap=3), [*known, "set_free_handicap"])
    assert commands[2:] == [*filter(None, [told]), f"komi {komi}", "set_free_handicap C7 G7 C3"]
