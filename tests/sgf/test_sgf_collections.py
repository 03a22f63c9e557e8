"""No game of a collection disappears without a word."""

import io
import warnings
import zipfile

import numpy as np
import pytest

ROOTS = ["GM[1]FF[4]SZ[9]GN[{}]", "SZ[9]GN[{}]", "\nEV[cup]GN[{}]\nPB[a]"]
BODIES = [";B[ee];W[cc]", ";B[dd]C[a (note\\]](;W[ee];B[aa])(;W[ff]C[b])", ";B[aa];W[bb]C[end]"]


def read_all(go, data):
    errors = []
    with warnings.catch_warnings(action="ignore"):
        return list(go.sgf.loads_all(data, on_error=errors.append)), errors


def damaged(text, rng):
    place, kind = rng.integers(len(text)), rng.integers(4)
    junk = rng.choice([*"()[];\\x\n", "W[zz]", "(;"])
    return text[:place] + ["", text[place + 1 :], junk + text[place:], junk + text[place + 1 :]][kind]


@pytest.mark.parametrize("root", ROOTS)
def test_with_any_one_game_damaged_every_other_is_read(go, root, effort):
    rng = np.random.default_rng(0)
    texts = [f"(;{root.format(number)}{BODIES[number % 3]})" for number in range(5)]
    whole = [go.sgf.dumps(go.sgf.loads(text)) for text in texts]
    for _ in range(effort(100, 10_000)):
        bad = rng.integers(len(texts))
        text = "\n".join(damaged(text, rng) if number == bad else text for number, text in enumerate(texts))
        written = []
        for game in read_all(go, text)[0]:
            if game.root.properties.get("GN") != [str(bad)] and not game.warnings:
                written.append(go.sgf.dumps(game) if "GN" in game.root else "")
        unwarned = [game for game in read_all(go, text)[0] if game.warnings]
        written += [
            go.sgf.dumps(game)
            for game in unwarned
            if game.root.properties.get("GN") not in (None, [str(bad)])
        ]
        assert set(whole[:bad] + whole[bad + 1 :]) <= set(written), text


def test_a_bad_game_is_raised_or_handed_over(go):
    text = "(;B[aa])(;SZ[9];B[zz])(;B[bb]x)(;B[cc])"
    with pytest.raises(go.sgf.SgfError, match="game 2: move 1"):
        list(go.sgf.loads_all(text))
    games, errors = read_all(go, text)
    assert [game.source for game in games] == ["<sgf>", "<sgf>, game 4"]
    assert [str(error)[:13] for error in errors] == ["<sgf>, game 2", "<sgf>, game 3"]


def test_games_that_all_lack_their_last_parenthesis(go):
    games, errors = read_all(go, "(;SZ[9];B[aa](;W[bb])(;W[cc])\n" * 300)
    assert ([len(game.moves) for game in games], errors) == ([2] * 300, [])
    assert "cut off" in games[0].warnings[0]


def test_game_information_in_a_variation_starts_no_game(go):
    for root in ("SZ[9]", "SZ[9]EV[cup]"):
        (game,) = go.sgf.loads_all(f"(;{root};B[aa](;PB[a];W[bb])(;PB[b];W[cc]))")
        assert len(list(game.walk())) == 6


def test_an_oversized_game_with_a_slip_is_refused_before_it_is_scanned(go, monkeypatch):
    scan_class, marks = go.sgf._scanner._Scan, []
    take_mark = scan_class._take_mark
    monkeypatch.setattr(scan_class, "_take_mark", lambda *call: marks.append(take_mark(*call)))
    games, errors = read_all(go, "(;SZ[19]\n- a stray line\n" + ";B[aa]" * 2_100_000 + ")(;SZ[9])")
    assert (len(games), "at most 2,000,000" in str(errors[0]), len(marks) < 20_000) == (1, True, True)


def test_no_flipped_bit_in_a_zip_s_directory_drops_a_member_in_silence(compiled):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for number in range(3):
            archive.writestr(f"{number}.sgf", "(;SZ[9];B[aa])")
    data = buffer.getvalue()
    for bit in range(8 * data.index(b"PK\x01\x02"), 8 * len(data)):
        flipped = bytearray(data)
        flipped[bit // 8] ^= 1 << (bit % 8)
        games, errors = read_all(compiled, flipped)
        assert len(games) == 3 or errors, bit


def test_one_game_is_not_saved_over_its_collection(go, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "all.sgf").write_text("(;SZ[9];B[ee])(;SZ[9];B[cc])")
    game = go.sgf.load("all.sgf")
    for written in (game, game.root, game.__copy__(), game.board()):
        with pytest.raises(go.sgf.SgfError, match="other games too"):
            go.sgf.dump(written, path)
    assert len(list(go.sgf.load_all(path))) == 2
    go.sgf.dump([game], path)
    game.root.comment = "reviewed"
    go.sgf.dump(game, path)
    assert [each.root.comment for each in go.sgf.load_all(path)] == ["reviewed"]
