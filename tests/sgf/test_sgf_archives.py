import bz2
import gzip
import io
import lzma
import tarfile
import tempfile
import zipfile

import pytest

MEMBERS = {
    "a/一.sgf": "(;SZ[5]PB[井山 裕太];B[aa])(;SZ[6])".encode("cp932"),
    "README": b"Games start with (;SZ[9]).",
    "a/._b.sgf": b"\0\5\26\7",
    "../b.SGF.gz": gzip.compress("(;SZ[7]PB[이세돌])".encode("cp949")),
    "unnamed": b"(;SZ[8])",
}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(members, **options):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w", **options) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


class Trickle:
    """A pipe, which cannot seek and gives a little at a time."""

    def __init__(self, data):
        file = io.BytesIO(data)
        self.read = lambda size: file.read(min(size, 100))


ARCHIVES = {
    "zip": zipped(MEMBERS),
    "tar": tarred(MEMBERS),
    "gnu-tar": tarred(MEMBERS, format=tarfile.GNU_FORMAT),
    "tar.gz": gzip.compress(tarred(MEMBERS)),
    "tar.bz2": bz2.compress(tarred(MEMBERS)),
    "tar.xz": lzma.compress(tarred(MEMBERS)),
    "nested": tarred({"inner.zip": zipped(MEMBERS)}),
}


@pytest.mark.filterwarnings("ignore:.*only a guess")
@pytest.mark.parametrize("kind", ARCHIVES)
def test_each_member_in_its_own_charset(go, tmp_path, kind):
    data, path = ARCHIVES[kind], tmp_path / "games"
    path.write_bytes(data)
    for games in (go.sgf.load_all(path), go.sgf.loads_all(data), go.sgf.load_all(Trickle(data))):
        found = [(game.shape[0], game.root.get("PB")) for game in games]
        assert found == [(5, "井山 裕太"), (6, None), (7, "이세돌"), (8, None)]
    with path.open("rb") as file:
        assert (go.sgf.load(file).moves, file.closed) == ([(1, 0)], False)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("kind", ["zip", "tar", "tar.gz", "tar.xz"])
@pytest.mark.filterwarnings("ignore:.*only a guess")
def test_a_cut_archive_is_never_taken_for_whole(go, kind):
    data = ARCHIVES[kind].rstrip(b"\0")
    for length in [*range(300, len(data), 29), *range(512, len(data), 512)]:
        with pytest.raises(go.sgf.SgfError):
            list(go.sgf.loads_all(data[:length]))


def test_faults_name_the_member(go):
    for data, message in [
        (zipped({"ok.sgf": b"(;)", "bad\x1b.sgf": b"(;SZ[99])"}), r"<sgf>/bad\\x1b.sgf: SGF allows"),
        (tarred({"notes.txt": b"hello"}), "holds no SGF"),
        (zipped({"a.sgf": b"(;C[abc])"}, zipfile.ZIP_STORED).replace(b"abc", b"abd"), "a.sgf: it is damaged"),
        (gzip.compress(gzip.compress(gzip.compress(ARCHIVES["tar.gz"]))), "nested at most"),
    ]:
        with pytest.raises(go.sgf.SgfError, match=message):
            list(go.sgf.loads_all(data))
    with pytest.raises(TypeError, match="binary mode"):
        go.sgf.load(io.StringIO("(;)"))


def test_limits_on_unpacked_size(go, monkeypatch):
    monkeypatch.setattr(go.sgf._archives, "MAX_BYTES", 100_000)
    blank = b"(;)" + b" " * 99_000
    for data, message in [
        (gzip.compress(blank + blank[:2000]), "at most"),
        (zipped({"large.sgf": blank * 2}), "large.sgf: a file may have at most"),
        (zipped({f"{number}.sgf": blank for number in range(30)}), "200 times its size"),
        (gzip.compress(tarred({"other": b"\1" * 5_000_000, "a.sgf": blank})), "200 times its size"),
    ]:
        with pytest.raises(go.sgf.SgfError, match=message):
            list(go.sgf.loads_all(data))


def test_a_build_goes_on_past_a_bad_member(go, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "games.zip").write_bytes(zipped({"bad.sgf": b"hello", **MEMBERS}))
    manifest = go.dataset.build(tmp_path / "in", tmp_path / "out")
    assert (manifest["games"], manifest["skipped"][0]["path"][-17:]) == (4, "games.zip/bad.sgf")
    assert next(go.dataset.read(tmp_path / "out"))["source_path"][0].endswith("games.zip/a/一.sgf")


@pytest.mark.parametrize("output", ["all.sgf", "folder"])
def test_convert(go, tmp_path, capsys, output):
    from ponnuki.cli import main

    source, target = tmp_path / "games.tar", tmp_path / output
    source.write_bytes(tarred({**MEMBERS, "bad.gib": b"hello", "fox.sgf": b"(;KM[375]HA[2];W[aa])"}))
    assert main(["convert", str(source), "-o", str(target)]) == 1
    assert "games 5, files skipped 1" in capsys.readouterr().out
    written = [target] if output == "all.sgf" else sorted(target.iterdir())
    text = "".join(path.read_text("utf-8") for path in written)
    assert all(piece in text for piece in ("井山", "이세돌", "KM[7.5]", "AB[dp][pd]"))
    assert (len(list(go.sgf.loads_all(text))), len(list(tmp_path.iterdir()))) == (5, 2)
    assert main(["convert", str(target), "-o", str(target)]) == 1
    assert "choose another output" in capsys.readouterr().err
    assert text == "".join(path.read_text("utf-8") for path in written)


def test_convert_loses_nothing(go, tmp_path, capsys):
    from ponnuki.cli import main

    good, bad, old = (tmp_path / name for name in ("good.sgf", "bad.sgf", "old.sgf"))
    good.write_bytes("(;PB[Ω](;KM[375];B[aa])(;KM[0.5];B[bb]))".encode("iso8859-7"))
    bad.write_text("hello")
    old.write_text("kept")
    assert main(["convert", str(good), str(bad), "-o", str(old)]) == 1
    assert main(["convert", str(good), "-o", str(tmp_path / "new.sgf.gz")]) == 1
    assert (old.read_text(), len(list(tmp_path.iterdir()))) == ("kept", 3)
    assert main(["convert", str(good), "-o", "-", "--encoding", "iso8859-7"]) == 0
    assert "PB[Ω](;KM[7.5];B[aa])(;KM[0.5];B[bb])" in capsys.readouterr().out


def test_a_member_is_known_by_its_content(go):
    members = {"inner": zipped({"a.sgf": b"(;B[aa])"}), "game.txt": b"(;B[bb])", "notes.txt": b"hello"}
    assert len(list(go.sgf.loads_all(tarred(members)))) == 2


def test_open_files_must_be_binary(go, tmp_path):
    with tempfile.TemporaryFile() as file:
        go.sgf.dump(go.Board(9), file)
        file.seek(0)
        assert go.sgf.load(file).shape == (9, 9)
    with (
        tempfile.NamedTemporaryFile("w+", dir=tmp_path) as file,
        pytest.raises(TypeError, match="binary mode"),
    ):
        go.sgf.load(file)


def test_four_layers_are_unpacked_but_not_five(go):
    data = b"(;SZ[3])"
    for _ in range(4):
        data = gzip.compress(data)
    assert go.sgf.loads(data).shape == (3, 3)
    with pytest.raises(go.sgf.SgfError):
        go.sgf.loads(gzip.compress(data))


def test_an_encrypted_member_is_reported_and_the_others_are_read(go):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("secret.sgf", "(;SZ[2])")
        archive.writestr("open.sgf", "(;SZ[3])")
    data, errors = bytearray(file.getvalue()), []
    data[data.index(b"PK\x01\x02") + 8] |= 1  # the flag for encryption, in the first member's entry
    assert [game.shape for game in go.sgf.loads_all(data, on_error=errors.append)] == [(3, 3)]
    assert "secret.sgf: it cannot be unpacked" in str(errors[0])
