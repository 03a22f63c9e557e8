import io
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import time
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from helpers import run_python

ENGINE = "ponnuki gtp --seed 1"
RANDOM = f"{ENGINE} --random"


@pytest.fixture
def cli(go, capsys, tmp_path, monkeypatch):
    from ponnuki.cli import main

    monkeypatch.chdir(tmp_path)
    (tmp_path / "records").mkdir()
    (tmp_path / "records" / "bad.sgf").write_text("(;SZ[9];B[")
    (tmp_path / "records" / "ko.sgf").write_bytes(
        b"(;SZ[5]PB[\x1b[2J]RE[B+\x1bR]AB[bc][cb][cd]AW[db][dd][ec][cc];B[dc];W[cc];W[aa])"
    )

    def run(*arguments):
        try:
            status = main(arguments)
        except SystemExit as exit:
            status = exit.code
        output = capsys.readouterr()
        assert "\x1b" not in output.out + output.err
        return status, output.out, output.err

    return run


def test_version_and_help(go, cli):
    assert (
        run_python("-m", "ponnuki", "--version").stdout
        == f"ponnuki {go.__version__} ({go.BACKEND} backend), SIMD {go.SIMD}\n"
    )
    for command in ("replay", "score", "show", "dataset", "gtp", "match"):
        status, out, _ = cli(command, "--help")
        assert (status, f"examples:\n  ponnuki {command}" in out) == (0, True)


def test_replay_carries_on_past_a_bad_file(cli):
    status, out, err = cli("replay", "records")
    assert (status, "bad.sgf: line 1, column 9: the game is cut off" in err) == (1, True)
    assert out.endswith(
        "ko.sgf: 5x5, 3 moves, captures B 1 W 1, result B+\\x1bR; "
        "illegal under the assumed rules: move 2 (ko), move 3 (out-of-turn)\n"
    )
    bad, good = map(json.loads, cli("replay", "records", "--json")[1].splitlines())
    assert ("cut off" in bad["error"], good["result"], good["captures"]) == (True, "B+\x1bR", [1, 1])
    assert good["breaches"][0] == {"move": 2, "reason": "ko"}
    assert cli("replay", "records/ko.sgf")[0] == 0


def test_show(cli):
    status, out, _ = cli("show", "records/ko.sgf", "--move", "1", "--svg", "ko.svg")
    assert (status, "3 . X . X O\n" in out, "Move 1 of 3: Black D3." in out) == (0, True, True)
    assert len(ET.parse("ko.svg").findall("*[@class='stone']")) == 7


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_dataset(go, cli, jobs):
    status, out, err = cli("dataset", "records", "-o", "data", "--encoding", "leela", "--jobs", jobs)
    assert (status, out, "bad.sgf" in err) == (
        0,
        "data: games 1, positions 3, shards 1, files skipped 1\n",
        True,
    )
    assert next(go.dataset.read("data"))["planes"].shape == (3, 18, 5, 5)
    status, out, err = cli("dataset", "records", "-o", "packed", "--jobs", jobs)
    assert (status, out, "bad.sgf" in err) == (0, "packed: games 1, positions 3, files skipped 1\n", True)
    assert len(go.dataset.open("packed")) == 3


def test_dataset_counts_the_games_with_no_result(cli, tmp_path):
    (tmp_path / "three.sgf").write_text("(;B[aa])(;RE[B+R];B[aa])(;RE[Void];B[aa])")
    assert "2 of 3 games name no result" in cli("dataset", "three.sgf", "-o", "data", "--packed")[2]
    status, _, err = cli("dataset", "three.sgf", "-o", "other", "--packed", "--history", "2")
    assert (status, "--history is for shards" in err) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("", 2, "COMMAND"),
        ("replay missing.sgf", 1, "missing.sgf: No such file"),
        ("show records/bad.sgf", 1, "cut off"),
        ("show records/ko.sgf --move 4", 1, "from 0 to 3"),
        ("show records/ko.sgf --move -1", 2, "at least 0"),
        ("show records/ko.sgf --svg missing/ko.svg", 1, "missing/ko.svg: No such file"),
        ("dataset missing -o data", 1, "at least one SGF file"),
        ("gtp --rules tibetan", 2, "must be one of"),
        ("match a b --size 26", 1, "at most 25"),
        ("match a b --timeout 0", 2, "positive"),
        ("dataset records", 2, "required: -o"),
        ("dataset records -o data --shards --ownership", 1, "--ownership is for packed games"),
        ("score records --komi inf", 2, "finite number"),
        ("score records --svg missing/a.svg", 1, "a folder that exists"),
        ("show records/ko.sgf --moves 2-1", 2, "a first and a last move"),
        ("show missing.sgf --game 2", 1, "No such file"),
        ("show records/ko.sgf --game 2", 1, "at most 1,"),
        ("match a b --time 1000001", 2, "at most 1000000"),
        ("match a b --handicap 1", 1, "0, or from 2 to 9"),
        ("match a b --size 5 --handicap 2", 1, "must be 0 on this board"),
        ("match a b --handicap 2 --openings records/ko.sgf", 1, "cannot be used together"),
        ("match a b --overtime-stones 2", 1, "needs --overtime"),
        ("match no-such-engine b", 1, "cannot start no-such-engine"),
    ],
)
def test_user_errors(cli, arguments, status, message):
    found, out, err = cli(*arguments.split())
    assert (found, out, message in err.replace("\\", "/")) == (status, "", True)


def test_the_engine_beats_a_random_player_with_either_colour(compiled, capsys, tmp_path):
    from ponnuki.cli import main

    assert main(["match", f"{ENGINE} --simulations 200", RANDOM, "--size", "7", "-o", str(tmp_path)]) == 0
    assert capsys.readouterr().out.endswith("A (ponnuki) won 2, B (ponnuki-random) won 0, 0 drawn\n")
    games = [compiled.sgf.load(path) for path in sorted(tmp_path.iterdir())]
    assert [(game.root["PB"][0], game.winner) for game in games] == [("A", 1), ("B", -1)]


def test_whole_games_against_gnugo(go, cli, gnugo):
    opponent = shlex.join([*gnugo, "--chinese-rules", "--positional-superko", "--never-resign"])
    assert cli("match", f"{RANDOM} --simulations 1", opponent, "--size", "6", "--komi", "0.5")[0] == 0
    for number in (1, 2):
        game = go.sgf.load(f"match/game-00{number}.sgf")
        assert game.board(strict=True).is_over
        assert game.root["PB" if game.winner == go.BLACK else "PW"] == "B (GNU Go)"


@pytest.mark.parametrize(
    ("genmove", "results"),
    [("'resign'", "+R"), ("os._exit(1)", "+F"), ("1 / 0", "+F"), ("time.sleep(99)", "+T")],
)
def test_forfeits(go, cli, genmove, results):
    script = f"import os, time, ponnuki; ponnuki.gtp.serve(lambda board, clock: {genmove})"
    short = "20" if sys.platform == "win32" else "4"  # seconds, in which the engines must also start
    games, timeout = ("1", short) if results == "+T" else ("2", "60")
    status, out, _ = cli(
        "match", RANDOM, shlex.join([sys.executable, "-c", script]), "--games", games, "--timeout", timeout
    )
    assert (status, f"won {games}, B (ponnuki) won 0" in out) == (0, True)
    assert go.sgf.load("match/game-001.sgf").result == "B" + results


def workers_of(process):
    """Return the ids of the pool's processes, once both have started."""
    while process.poll() is None:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        workers = [int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]
        if len(workers) == 2:
            return workers
        time.sleep(0.01)
    raise AssertionError(process.stderr.read())


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")
@pytest.mark.parametrize(
    ("victim", "name", "status"),
    [("parent", "SIGTERM", 143), ("parent", "SIGKILL", -9), ("worker", "SIGKILL", 1)],
)
def test_workers_end_with_the_command(compiled, tmp_path, victim, name, status):
    for number in range(128):
        (tmp_path / f"{number}.sgf").write_text("(;SZ[19]" + ";B[];W[]" * 4_000 + ")")
    command = [
        sys.executable,
        "-m",
        "ponnuki",
        "dataset",
        tmp_path,
        "-o",
        tmp_path / "data",
        "--shards",
        "--jobs",
        "2",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        workers = workers_of(process)
        while not any(tmp_path.rglob("19x19.games")) and process.poll() is None:
            time.sleep(0.01)
        os.kill(process.pid if victim == "parent" else workers[0], getattr(signal, name))
        # The workers share this pipe, so it ends only when they all have.
        errors = process.communicate(timeout=30)[1]
    assert (process.returncode, "Traceback" in errors) == (status, False)
    assert ("a worker died" in errors) == (victim == "worker")


def test_a_match_keeps_a_game_that_another_saved_meanwhile(go, cli):
    rival = "open('match/game-001.sgf', 'x').write('other') and 'resign'"
    script = f"import ponnuki; ponnuki.gtp.serve(lambda board, clock: {rival})"
    assert cli("match", shlex.join([sys.executable, "-c", script]), RANDOM, "--games", "1")[0] == 0
    assert Path("match/game-001.sgf").read_text() == "other"
    assert go.sgf.load("match/game-002.sgf").result == "W+R"


# Black has the two left columns and the wall, with a dead white stone on A3; White has the two on the right.
COUNTED = "(;SZ[5]{}AB[ca:ce]AW[da:de][ac])"


def test_score(cli):
    Path("records/bad.sgf").unlink(), Path("records/ko.sgf").unlink()
    Path("records/a.sgf").write_text(COUNTED.format("RE[W+0.5]") + COUNTED.format("KM[7.5]"))
    Path("records/b.sgf").write_text(COUNTED.format("RU[Chinese]KM[0]") + "(;SZ[7]RU[AGA]KM[1]RE[B+R];B[dd])")
    status, out, _ = cli("score", "records", "--svg", "count.svg")
    lines = [line.partition(": ")[2].replace(", 1 in doubt", "") for line in out.splitlines()]
    assert (status, lines[:3]) == (
        0,
        [
            "counted W+0.5, recorded W+0.5; stones: 1 dead; assumed Japanese rules and komi 6.5",
            "counted W+2.5, no result recorded; stones: 1 dead; assumed Chinese rules",
            "counted B+5, no result recorded; stones: 1 dead",
        ],
    )
    assert lines[3].startswith("unfinished, about B+")
    picture = ET.parse("count.svg")
    assert (len(picture.findall("*[@opacity]")), len(picture.findall("*[@class='ownership']"))) == (1, 15)
    assert Path("count-4.svg").exists()
    first = json.loads(
        cli("score", "records/b.sgf", "--json", "--rules", "korean", "--komi", "2")[1].splitlines()[0]
    )
    assert [first[name] for name in ("score", "count", "dead", "rules", "assumed")] == [
        4,
        "B+4",
        ["A3"],
        "Japanese",
        [],
    ]
    assert cli("score", "missing.sgf")[0] == 1


def scripted(moves, dead, log="None"):
    """Return an engine that plays these moves, and names these dead stones or, for None, cannot."""
    script = f"""if True:
        import sys
        moves, log = {moves.split()!r}, {log}
        for line in sys.stdin:
            word, answer = line.split()[0], "= "
            if log:
                print(line.strip(), file=log, flush=True)
            if word == "genmove":
                answer += moves.pop(0) if moves else "pass"
            if word == "list_commands":
                answer += "kata-set-rules"
            if word == "final_status_list":
                answer = "? unknown command" if {dead!r} is None else answer + {dead!r}
            print(answer + "\\n", flush=True)
            if word == "quit":
                break
    """
    Path(name := f"engine-{len(list(Path().glob('engine-*')))}.py").write_text(script)
    return shlex.join([sys.executable, "-S", name])


@pytest.mark.parametrize(
    ("black", "white", "judge", "result", "remark"),
    [
        ("A3", "A3", [], "B+4.5", None),
        ("", "", [], "W+6.5", None),
        ("A3", "", [], "B+4.5", "disagree on dead stones; the estimate decided"),
        (None, "C3", [], "B+4.5", "could not name the dead stones; the estimate decided"),
        (None, None, [], "B+4.5", "the estimate decided"),
        ("A3", "", [""], "W+6.5", "the judge decided"),
        ("A3", "", [None], "B+4.5", "the judge could not say; the estimate decided"),
    ],
)
def test_no_engine_gains_by_its_word_on_dead_stones(go, cli, black, white, judge, result, remark):
    engines = scripted("C1 C2 C3 C4 C5 pass", black), scripted("D1 D2 D3 D4 D5 A3", white)
    judges = [word for opinion in judge for word in ("--judge", scripted("", opinion))]
    out = cli("match", *engines, "--games", "1", "--size", "5", "--komi", "0.5", *judges)[1]
    game = go.sgf.load("match/game-001.sgf")
    assert (game.result, game.root.get("GC", "").endswith(remark or "")) == (result, True)
    interval = (
        "100.0%, 95% interval 20.7% to 100.0%" if result[0] == "B" else "0.0%, 95% interval 0.0% to 79.3%"
    )
    assert f"win rate {interval}; {int(remark is not None)} disputed" in out


def test_a_match_with_a_handicap_and_a_clock(go, cli):
    engines = scripted("resign resign", "", "open('log.txt', 'w')"), scripted("E5 E5", "")
    options = ["--handicap", "2", "--time", "100", "--overtime", "30", "--overtime-stones", "5"]
    assert cli("match", *engines, *options)[0] == 0
    heard = Path("log.txt").read_text().splitlines()
    assert heard[heard.index("clear_board") + 1 :][:7] == [
        "kata-set-rules koPOSITIONALscoreAREAtaxNONEsui0fpok1",
        "komi 2.5",  # with the bonus for two stones
        "set_free_handicap G7 C3",
        "time_settings 100 30 5",
        "play W E5",
        "time_left B 100 0",
        "genmove B",
    ]
    game = go.sgf.load("match/game-002.sgf")
    assert (game.handicap, game.root["PB"][0], game.root["TM"], game.root["OT"]) == (
        2,
        "A",
        "100",
        "5/30 Canadian",
    )


def test_an_engine_loses_when_its_clock_runs_out(go, cli):
    script = "import time, ponnuki; ponnuki.gtp.serve(lambda board, _: time.sleep(0.4) or board.move_count)"
    assert (
        cli(
            "match",
            shlex.join([sys.executable, "-c", script]),
            scripted("A1 B1 C1 D1", ""),
            "--time",
            "1",
            "--games",
            "1",
        )[0]
        == 0
    )
    game = go.sgf.load("match/game-001.sgf")
    assert (game.result, len(game.moves) <= 4) == ("W+T", True)


def test_an_engine_that_dies_while_a_game_is_set_up_loses_that_game(go, cli):
    script = "import os, ponnuki; ponnuki.gtp.serve(None, commands={'clear_board': lambda *_: os._exit(3)})"
    status, out, _ = cli("match", shlex.join([sys.executable, "-c", script]), scripted("", ""))
    assert (status, [game.result for game in map(go.sgf.load, sorted(Path("match").iterdir()))]) == (
        0,
        ["W+F", "B+F"],
    )
    assert "won 0" in out


def test_many_small_oversteps_lose_on_time(go, cli):
    script = "import time, ponnuki; ponnuki.gtp.serve(lambda board, _: time.sleep(0.06) or board.move_count)"
    cli("match", shlex.join([sys.executable, "-c", script]), scripted("", ""), "--time", "1", "--games", "1")
    assert go.sgf.load("match/game-001.sgf").result == "W+T"


@pytest.mark.parametrize("command", ["score", "show"])
def test_a_picture_never_takes_the_place_of_a_record(cli, command):
    before = Path("records/ko.sgf").read_bytes()
    status, _, err = cli(command, "records/ko.sgf", "--svg", "records/ko.sgf")
    assert (status, "ends in .svg" in err, Path("records/ko.sgf").read_bytes()) == (2, True, before)
    assert (cli(command, "records/ko.sgf", "--svg", "x.png")[0], Path("x.png").exists()) == (2, False)


def test_show_says_that_a_file_has_more_games(cli):
    Path("all.sgf").write_text("(;SZ[3];B[aa])(;SZ[3];B[zz])(;SZ[3];B[bb];W[aa])")
    assert "has more games" in cli("show", "all.sgf")[2]
    status, out, err = cli("show", "all.sgf", "--game", "3")
    assert (status, "Move 2 of 2" in out, err) == (0, True, "")
    assert "at most 3" in cli("show", "all.sgf", "--game", "4")[2]
    status, out, err = cli("replay", "all.sgf")
    assert (status, len(out.splitlines()), "game 2: move 1" in err) == (1, 2, True)


def test_score_goes_by_the_record_for_its_rules_and_its_ending(cli):
    Path("a.sgf").write_text(COUNTED.format("KM[6.5]RE[B+R]"))
    summary = json.loads(cli("score", "a.sgf", "--komi", "7.5", "--json")[1])
    assert (summary["rules"], summary["finished"]) == ("Japanese", False)


def test_every_pair_plays_and_the_table_ranks_them(go, cli):
    middle, weak = scripted("", ""), scripted("resign " * 4, "")
    options = ["--games", "2", "--jobs", "2", "--size", "5", "--komi", "0", "--rules", "tromp-taylor"]
    strong = shlex.join(
        [sys.executable, "-c", "import ponnuki; ponnuki.gtp.serve(lambda b, _: 25 if b[12] else 12)"]
    )
    status, out, err = cli("match", weak, strong, middle, *options, "--json", "--names", "w", "s", "m")
    games = [json.loads(line) for line in out.splitlines()]
    winners = {game["black"] + game["white"]: game["winner"] for game in games}
    assert (status, winners) == (0, {"ws": "s", "sw": "s", "wm": "m", "mw": "m", "sm": "s", "ms": "s"})
    for game in games:
        record = go.sgf.load(game["path"])
        assert (record.black, record.white, record.result) == (game["black"], game["white"], game["result"])
    assert [line.split() for line in err.splitlines()[1:4]] == [
        ["s", "4", "100.0%", "51.0%", "to", "100.0%", "+inf", "+7", "to", "+inf"],
        ["m", "4", "50.0%", "15.0%", "to", "85.0%", "+0", "-301", "to", "+301"],
        ["w", "4", "0.0%", "0.0%", "to", "56.1%", "-inf", "-inf", "to", "+43"],  # with one repeat
    ]
    assert err.endswith("s won 2, m won 0, 0 drawn\n")
    for names in (["a"], ["a", "a"]):
        assert "2 different names" in cli("match", weak, middle, "--names", *names)[2]
    assert "two or more engines" in cli("match", weak)[2]


def test_an_engine_keeps_its_first_name_and_jobs_play_at_once(go, cli):
    """Each game waits until the other has started, and each engine has another name at every start."""
    script = """if True:
        import os, pathlib, time, ponnuki
        def genmove(board, clock):
            pathlib.Path(f"moving-{os.getpid()}").touch()
            while len(list(pathlib.Path().glob("moving-*"))) < 2:
                time.sleep(0.01)
            return "resign"
        ponnuki.gtp.serve(genmove, name=str(os.getpid()))
    """
    engine = shlex.join([sys.executable, "-c", script])
    assert cli("match", engine, engine, "--jobs", "2", "--timeout", "20")[0] == 0
    first, second = go.sgf.load_all("match")
    assert (first.black, first.white, first.result, second.result) == (
        second.white,
        second.black,
        "W+R",
        "W+R",
    )
    assert first.black != first.white


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_ctrl_c_keeps_the_finished_games_and_stops_every_engine(compiled, tmp_path, name):
    script = """if True:
        import os, sys, time
        open(f"engine-{os.getpid()}", "w").close()
        for line in sys.stdin:
            if line.startswith("genmove") and len(os.listdir("match")) >= 2:
                open("stuck", "w").close()
                time.sleep(600)
            print("= resign\\n", flush=True)
    """
    (tmp_path / "match").mkdir()
    engine = shlex.join([sys.executable, "-S", "-c", script])
    command = [sys.executable, "-m", "ponnuki", "match", engine, engine, "--games", "50", "--jobs", "2"]
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, previous)
    with process:
        while process.poll() is None and not (tmp_path / "stuck").exists():
            time.sleep(0.01)
        process.send_signal(getattr(signal, name))
        out = process.communicate(timeout=30)[0]
    results = [game.result for game in compiled.sgf.load_all(tmp_path / "match")]
    assert (process.returncode, set(results), out.count(" of 50 done")) == (130, {"W+R"}, len(results))
    assert f"A (resign)  {len(results):5}" in out
    assert not [path for path in tmp_path.glob("engine-*") if Path("/proc", path.name[7:]).exists()]


def test_an_engine_that_cannot_restart_loses_its_games_and_the_others_play_on(cli):
    fragile = """if True:
        import os, sys
        for line in [] if os.path.exists("crashed") else sys.stdin:
            if line.startswith("genmove"):
                sys.exit(open("crashed", "w").close())
            print("=\\n", flush=True)
    """
    resigning = "import sys\nfor line in sys.stdin: print('= resign\\n', flush=True)"
    engines = [shlex.join([sys.executable, "-S", "-c", script]) for script in (fragile, resigning, resigning)]
    status, out, _ = cli("match", *engines, "--names", "a", "b", "c", "--json")
    results = [json.loads(line)["result"] for line in out.splitlines()]
    assert (status, results) == (0, ["W+F", "W+F", "W+R", "B+F", "B+F", "W+R"])


def test_a_match_refuses_what_it_could_not_record_or_start(cli):
    for name in ("", "a\udcff"):
        assert "printable" in cli("match", ENGINE, ENGINE, "--names", name, "b")[2]
    assert "'x" in cli("match", "'x", ENGINE)[2]


def test_an_engine_that_refuses_the_game_ends_the_match(cli):
    answer = "print('? no' if 'boardsize' in line else '= ', end='\\n\\n', flush=True)"
    Path("refuser.py").write_text(f"import sys\nfor line in sys.stdin: {answer}")
    status, _, err = cli("match", *[shlex.join([sys.executable, "-S", "refuser.py"])] * 2)
    assert (status, "Black's engine refused boardsize 9" in err) == (1, True)


def test_a_resigned_game_s_count_is_an_estimate_even_with_closed_borders(cli):
    Path("resigned.sgf").write_text("(;SZ[4:1]RE[B+R]AB[ba]AW[ca];B[];W[])")
    summary = json.loads(cli("score", "resigned.sgf", "--json")[1])
    assert (summary["estimated"], summary["finished"]) == (True, False)


def test_replay_lists_five_breaches_and_counts_the_rest(cli):
    Path("bad.sgf").write_text(f"(;SZ[3];B[aa]{';W[aa];B[aa]' * 4})")
    assert cli("replay", "bad.sgf")[1].endswith("move 6 (occupied), and 3 more\n")


@pytest.mark.parametrize(("option", "name"), [("--random", "ponnuki-random"), ("--simulations=1", "ponnuki")])
def test_the_engine_passes_rather_than_fill_its_eyes(cli, monkeypatch, option, name):
    monkeypatch.setattr("sys.stdin", io.StringIO("name\nboardsize 3 1\nplay b B1\ngenmove b\n"))
    assert cli("gtp", option)[1].split() == ["=", name, "=", "=", "=", "pass"]


def test_the_defaults_that_the_help_names_are_the_real_ones(cli):
    from ponnuki.cli import _parser

    checked = 0
    for command in ("dataset a -o b", "gtp", "match a b"):
        defaults, text = vars(_parser().parse_args(command.split())), cli(command.split()[0], "--help")[1]
        for option, shown in re.findall(r"\n  --(\S+) [A-Z]\s[^\n]*?(?:\(|default: )([\d.]+)\)?(?=\n)", text):
            assert defaults[option.replace("-", "_")] in (None, float(shown)), option
            checked += 1
    assert checked >= 8
