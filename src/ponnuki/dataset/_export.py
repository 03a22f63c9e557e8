"""Exports packed games as planes, in compressed shards that need only NumPy to read."""

import contextlib
import functools
import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ponnuki._support import checks, files
from ponnuki._support.types import Array, EncodingName, FilePath
from ponnuki.dataset import _folder, _pack, _positions
from ponnuki.dataset._records import Options
from ponnuki.dataset._tasks import Progress, check_arguments, results_in_order
from ponnuki.planes import encoder_for

_COLUMNS = ("action", "player", "legal", "outcome", "outcome_known", "globals")
_TOTALS = ("positions", "games", "games_without_result", "skipped", "warnings")
_SHARD_FILE = re.compile(r"shard-\d{6,}-\d{3,}\.npz|\.shard-.*\.tmp")
_DAMAGE = (EOFError, NotImplementedError, ValueError, zipfile.BadZipFile, zlib.error)
_MAX_TASKS_AHEAD = 64
_READ_AT_ONCE = 512  # positions


def build(
    paths: FilePath | Iterable[FilePath],
    folder: FilePath,
    *,
    encoding: EncodingName = "alphazero",
    executor: Executor | None = None,
    history: int = 8,
    channels_last: bool = False,
    shard_size: int = 16_384,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Turn records into shards of at most `shard_size` positions, and return the manifest.

    The other arguments are those of `pack` and `open`. Running it again writes only the shards that are
    missing or have changed.
    """
    check_arguments(executor, progress)
    encoder_for(encoding, history, bool, channels_last)
    planes: dict[str, Any] = {
        "encoding": encoding if isinstance(encoding, str) else list(encoding),
        "history": int(history),
        "channels_last": bool(channels_last),
    }
    shard_size = checks.integer("shard_size", shard_size, 1)
    settings = {"format": _folder.SHARDS_FORMAT, **planes, "shard_size": shard_size}
    target = Path(folder).absolute()
    scratch = target / _folder.PRIVATE / "packed"
    report = progress or (lambda done, total: None)
    with _folder.claimed(paths, target, settings) as records:
        report(0, len(records))
        scratch.mkdir(exist_ok=True)
        packed = _pack.pack_afresh(records, scratch, Options(), executor, None)
        shards = list(_plan(scratch, packed["sizes"], target, planes, shard_size))
        listed = []
        with contextlib.closing(results_in_order(_compress, shards, executor, _MAX_TASKS_AHEAD)) as results:
            for shard, content in zip(shards, results, strict=True):
                listed.append(_save(shard, content))
                report((len(records) * len(listed)) // len(shards), len(records))
        manifest = {**settings, **{name: packed[name] for name in _TOTALS}, "shards": listed}
        _folder.write_json(target / _folder.MANIFEST, manifest)
        for path in set(target.iterdir()).difference(shard.path for shard in shards):
            if _SHARD_FILE.fullmatch(path.name):
                path.unlink()
        shards.clear()  # closes the packed files, which Windows would otherwise keep
        shutil.rmtree(scratch, ignore_errors=True)
    return manifest


class _Shard(NamedTuple):
    path: Path
    data: _positions.Positions
    positions: range
    sources: list[tuple[str, int]]  # of its games


def _plan(
    packed: Path, sizes: list[dict[str, Any]], folder: Path, planes: dict[str, Any], shard_size: int
) -> Iterator[_Shard]:
    for size_number, size in enumerate(sizes):
        data = _positions.open(packed, size=size["shape"], **planes)
        subject = f"with a history of {planes['history']}, a shard of {shard_size} positions"
        checks.memory(shard_size * data[0]["planes"].nbytes, subject)
        for number, start in enumerate(range(0, len(data), shard_size)):
            positions = range(start, min(start + shard_size, len(data)))
            first, last = data[[positions[0], positions[-1]]]["game"].tolist()
            sources = [source for game in range(first, last + 1) if (source := data.source(game))]
            yield _Shard(folder / f"shard-{size_number:06}-{number:03}.npz", data, positions, sources)


def _compress(shard: _Shard) -> bytes | None:
    """Return a shard's content, or None if its file already has that."""
    with contextlib.suppress(OSError, *_DAMAGE), zipfile.ZipFile(shard.path) as archive:
        stored_crcs = {member.filename: member.CRC for member in archive.infolist()}
        if (
            stored_crcs == {name: _crc_of(parts) for name, parts in _members_of(shard)}
            and not archive.testzip()
        ):
            return None
    # What np.savez_compressed writes, but at the quickest level and with no date in it.
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, parts in _members_of(shard):
            with archive.open(name, "w", force_zip64=True) as stream:
                stream.writelines(parts)
    return content.getvalue()


def _members_of(shard: _Shard) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Yield the name and the parts of each file in a shard. The planes are never all in memory at once."""
    pieces: list[dict[str, Array]] = []

    def read_planes() -> Iterator[Array]:
        for start in shard.positions[::_READ_AT_ONCE]:
            found = shard.data[start : min(start + _READ_AT_ONCE, shard.positions.stop)]
            pieces.append({name: found[name] for name in (*_COLUMNS, "move", "game") if name in found})
            yield found["planes"]

    count = len(shard.positions)
    yield "planes.npy", _as_npy(read_planes(), count)
    # The caller has gone through the planes by now, so the pieces are complete.
    arrays = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
    games, moves = arrays["game"], arrays["move"]
    arrays |= {"move": moves.astype(np.int32), "game": (games - games[0]).astype(np.int32)}
    arrays["source_path"] = np.array([path for path, _ in shard.sources])
    arrays["source_index"] = np.array([number for _, number in shard.sources], np.int32)
    yield from ((f"{name}.npy", _as_npy([array], len(array))) for name, array in arrays.items())


def _as_npy(blocks: Iterable[Array], rows: int) -> Iterator[bytes]:
    """Yield what `np.save` would write for an array with so many rows, which come in blocks."""
    for number, block in enumerate(blocks):
        if number == 0:
            fields = np.lib.format.header_data_from_array_1_0(block) | {"shape": (rows, *block.shape[1:])}
            np.lib.format.write_array_header_1_0(header := io.BytesIO(), fields)
            yield header.getvalue()
        yield block.tobytes()


def _crc_of(parts: Iterable[bytes]) -> int:
    return functools.reduce(lambda crc, part: zlib.crc32(part, crc), parts, 0)


def _save(shard: _Shard, content: bytes | None) -> dict[str, Any]:
    """Write a shard, unless it is unchanged, and return its entry in the manifest."""
    if content is not None:
        # A manifest vouches for a whole data set, so there is none while that changes.
        shard.path.with_name(_folder.MANIFEST).unlink(missing_ok=True)
        with files.written_atomically(shard.path) as file:
            file.write(content)
    counts = {"positions": len(shard.positions), "bytes": shard.path.stat().st_size}
    return {"file": shard.path.name, "shape": list(shard.data.shape), **counts}


def read(folder: FilePath) -> Iterator[dict[str, Array]]:
    """Yield the arrays of each shard of a finished data set, by name."""
    for shard in _folder.read_manifest(folder, {"shards": [{"file": str}]}, is_packed=False)["shards"]:
        yield _read_shard(Path(folder, Path(shard["file"]).name))


def _read_shard(path: Path) -> dict[str, Array]:
    try:
        with open(path, "rb") as file, np.load(file) as arrays:
            return dict(arrays)
    except FileNotFoundError:
        raise FileNotFoundError(f"{path} is missing; run the build again") from None
    except _DAMAGE as error:
        raise ValueError(f"{path} is damaged ({error}); run the build again") from None
