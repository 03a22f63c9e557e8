"""The notes in a data set's folder: their names, and how they are written and read."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ponnuki._support import files

if TYPE_CHECKING:
    from ponnuki._support.types import FilePath

FORMAT = 1  # of shards
SELF_PLAY = "self-play"  # what a Writer's manifest has as "packed"
PACKED_FORMAT = 1
MANIFEST = "manifest.json"
RECEIPTS = ".receipts"  # the build's inputs, and a file for each finished task, so that it can resume
CLAIM = Path(RECEIPTS, "build.json")


def write_json(path: Path, content: object, is_durable: bool = True) -> None:
    with files.written_atomically(path, is_durable) as file:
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


def read_manifest(folder: FilePath, form: dict[str, Any], is_packed: bool) -> dict[str, Any]:
    """Return the manifest of a finished data set of this kind, or raise."""
    path = Path(folder, MANIFEST)
    if not Path(folder).is_dir():
        raise FileNotFoundError(f"there is no folder {folder}")
    manifest = read_json(path, {"format": int})
    if manifest is not None:
        if ("packed" in manifest) != is_packed:
            kind = "shards, for dataset.read" if is_packed else "packed games, for dataset.open"
            raise ValueError(f"{folder} holds {kind}")
        check_format(path, manifest["format"], PACKED_FORMAT if is_packed else FORMAT)
    if manifest is None or not _fits(manifest, form):
        raise ValueError(f"{path} is missing or damaged; if the build was interrupted, run it again")
    return manifest


def check_format(path: Path, number: int, newest: int) -> None:
    if number > newest:
        raise ValueError(f"{path} has format {number}, and this ponnuki reads up to {newest}")


def holds_data(folder: Path) -> bool:
    patterns = (MANIFEST, "shard-*.npz", "shard-*.part", "[0-9]*x*[0-9].games", "[0-9]*x*[0-9].index")
    return any(any(folder.glob(pattern)) for pattern in patterns)
