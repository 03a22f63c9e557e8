"""A data set's folder: its manifest, its lock, and what may be written there."""

import contextlib
import errno
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ponnuki._support import files
from ponnuki._support.types import FilePath

SHARDS_FORMAT = 1
PACKED_FORMAT = 3
SELF_PLAY = "self-play"  # what a Writer's manifest has as "packed"
MANIFEST = "manifest.json"
PRIVATE = ".receipts"  # the subfolder for all that is not data
INPUTS = Path(PRIVATE, "build.json")  # the settings and the files that a data set was made from
_SECONDS_BETWEEN_TRIES = 0.005


def write_json(path: Path, content: object) -> None:
    with files.written_atomically(path) as file:
        file.write(json.dumps(content, indent=1).encode() + b"\n")


def read_json(path: Path, schema: dict[str, Any]) -> dict[str, Any] | None:
    """Return None for a file that is missing, or is not a JSON object that fits the schema."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
    except (FileNotFoundError, RecursionError, ValueError):
        return None
    return content if fits(content, schema) else None


def fits(content: object, schema: Any) -> bool:
    """Check JSON.

    A schema is a type, a list of its entries' schema, or a dict of the required keys' schemas.
    """
    if isinstance(schema, dict):
        return isinstance(content, dict) and all(fits(content.get(key), schema[key]) for key in schema)
    if isinstance(schema, list):
        return isinstance(content, list) and all(fits(entry, schema[0]) for entry in content)
    return isinstance(content, schema)


def read_manifest(folder: FilePath, schema: dict[str, Any], is_packed: bool) -> dict[str, Any]:
    """Return the manifest of a finished data set of this kind, or raise."""
    path = Path(folder, MANIFEST)
    if not Path(folder).is_dir():
        raise FileNotFoundError(f"there is no folder {folder}")
    manifest = read_json(path, {"format": int})
    if manifest is not None:
        if ("packed" in manifest) != is_packed:
            kind = "shards, for dataset.read" if is_packed else "packed games, for dataset.open"
            raise ValueError(f"{folder} holds {kind}")
        check_format(path, manifest["format"], PACKED_FORMAT if is_packed else SHARDS_FORMAT)
    if manifest is None or not fits(manifest, schema):
        raise ValueError(f"{path} is missing or damaged; if the build was interrupted, run it again")
    return manifest


def check_format(path: Path, number: int, newest: int) -> None:
    if number > newest:
        raise ValueError(f"{path} has format {number}, and this ponnuki reads up to {newest}")


def holds_data(folder: Path) -> bool:
    patterns = (MANIFEST, "shard-*.npz", "[0-9]*x*[0-9].games", "[0-9]*x*[0-9].index")
    return any(any(folder.glob(pattern)) for pattern in patterns)


@contextlib.contextmanager
def locked(folder: Path, waits: bool = False) -> Iterator[None]:
    """Hold a folder for the length of a block. If another has it, wait or raise ValueError."""
    import filelock

    (folder / PRIVATE).mkdir(parents=True, exist_ok=True)
    options: dict[str, Any] = {"blocking": waits, "poll_interval": _SECONDS_BETWEEN_TRIES}
    with contextlib.ExitStack() as stack:
        try:
            try:
                stack.enter_context(filelock.FileLock(folder / PRIVATE / "lock", **options))
            except OSError as error:
                if error.errno not in (errno.ENOLCK, errno.EOPNOTSUPP):  # as NFS and SMB refuse `flock`
                    raise
                stack.enter_context(filelock.SoftFileLock(folder / PRIVATE / "soft-lock", **options))
        except filelock.Timeout:
            raise ValueError(
                f"another build is running in {folder}; wait for it, or choose another folder"
            ) from None
        yield


@contextlib.contextmanager
def claimed(
    paths: FilePath | Iterable[FilePath], folder: Path, settings: dict[str, Any]
) -> Iterator[list[Path]]:
    """Hold a folder for a data set with these settings, and yield the records that it is to be made from."""
    roots = files.listed(paths)
    records = files.find_records(roots)
    if not any(os.path.lexists(file) for file in records):
        cause = f"{records[0]} does not exist" if records else "there is no .sgf file there"
        raise ValueError(f"the input must hold at least one SGF file, but {cause}")
    inputs = {"settings": settings, "sources": [os.path.abspath(file) for file in records]}
    # Checked first so that a refused folder gets no lock file, and again once it cannot change.
    _check_inputs(folder, inputs, roots)
    with locked(folder):
        _check_inputs(folder, inputs, roots)
        write_json(folder / INPUTS, inputs)
        yield records


def _check_inputs(folder: Path, inputs: dict[str, Any], roots: list[Path]) -> None:
    """Refuse a folder that holds data which a build from these inputs would destroy."""
    if not holds_data(folder):
        return
    found = read_json(folder / INPUTS, {"settings": {"format": int}, "sources": [str]})
    manifest = read_json(folder / MANIFEST, {"packed": str})
    if manifest is not None and manifest["packed"] == SELF_PLAY:
        raise ValueError(f"{folder} holds a Writer's games; choose another folder")
    settings = inputs["settings"]
    if found is None or not found["sources"]:
        problem = f"data that this build cannot resume, for {INPUTS} is missing or damaged"
    elif found["settings"] | {"format": max(found["settings"]["format"], settings["format"])} != settings:
        problem = f"a data set with other options, {found['settings']}"
    else:
        dropped = set(found["sources"]).difference(inputs["sources"])
        if _were_deleted(dropped, roots) and len(dropped) < len(found["sources"]):
            return
        problem = f"a data set from other files, such as {min(dropped)}"
    raise ValueError(f"{folder} holds {problem}; choose another folder, or delete this one")


def _were_deleted(dropped: set[str], roots: list[Path]) -> bool:
    """Tell whether files were deleted on purpose. A named folder that is gone or empty may be unmounted."""
    empty = [root for root in roots if not (os.path.isfile(root) or any(root.glob("*")))] if dropped else []
    vanished = tuple(os.path.join(os.path.abspath(root), "") for root in empty)
    return not any(os.path.exists(file) or file.startswith(vanished) for file in dropped)
