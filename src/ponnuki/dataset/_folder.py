"""The files of a data set: their names, and how they are written and read."""

from __future__ import annotations

import json
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ponnuki._support import files

if TYPE_CHECKING:
    from ponnuki._support.types import Array, FilePath

FORMAT = 1
MANIFEST = "manifest.json"
RECEIPTS = ".receipts"  # the build's inputs, and a file for each finished task, so that it can resume


def write_json(path: Path, content: object) -> None:
    with files.written_atomically(path) as file:
        file.write(json.dumps(content, indent=1).encode() + b"\n")


def read_json(path: Path, form: dict[str, Any]) -> dict[str, Any] | None:
    """Return None for a file that is missing, or is not a JSON object of this form."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
    except (FileNotFoundError, RecursionError, ValueError):
        return None
    return content if _fits(content, form) else None


def _fits(content: object, form: Any) -> bool:
    """A form is a type, a list of its entries' form, or a dict of the forms of the required keys."""
    if isinstance(form, dict):
        return isinstance(content, dict) and all(_fits(content.get(key), form[key]) for key in form)
    if isinstance(form, list):
        return isinstance(content, list) and all(_fits(entry, form[0]) for entry in content)
    return isinstance(content, form)


def write_shard(path: Path, arrays: dict[str, Array]) -> None:
    # What np.savez_compressed writes, but at the quickest level and with no date in it.
    with (
        files.written_atomically(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read(folder: FilePath) -> Iterator[dict[str, Array]]:
    """Yield the arrays of each shard of a finished data set, by name."""
    path = Path(folder, MANIFEST)
    if not Path(folder).is_dir():
        raise FileNotFoundError(f"there is no folder {folder}")
    manifest = read_json(path, {"format": int})
    if manifest is not None and manifest["format"] > FORMAT:
        raise ValueError(f"{path} has format {manifest['format']}, and this ponnuki reads up to {FORMAT}")
    if manifest is None or not _fits(manifest, {"shards": [{"file": str}]}):
        raise ValueError(f"{path} is missing or damaged; if the build was interrupted, run it again")
    for shard in manifest["shards"]:
        yield _read_shard(Path(folder, Path(shard["file"]).name))


def _read_shard(path: Path) -> dict[str, Array]:
    try:
        with open(path, "rb") as file, np.load(file) as arrays:
            return dict(arrays)
    except FileNotFoundError:
        raise FileNotFoundError(f"{path} is missing; run the build again") from None
    except (EOFError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} is damaged ({error}); delete it, and run the build again") from None
