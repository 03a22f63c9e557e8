"""Subclasses of Board and Batch keep their attributes."""

import copy
import pickle
import sys

import pytest

CLONES = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    **{f"pickle {n}": lambda original, n=n: pickle.loads(pickle.dumps(original, n)) for n in (2, 5)},
}


@pytest.mark.parametrize("how", CLONES)
@pytest.mark.parametrize("has_dict", [False, True])
@pytest.mark.parametrize("base", ["Board", "Batch"])
def test_attributes_and_slots_are_kept(go, monkeypatch, base, has_dict, how):
    class Slotted(getattr(go, base)):
        __slots__ = ("__hidden", "tags", "unset")

    namespace = {"__module__": __name__} | ({} if has_dict else {"__slots__": ()})
    monkeypatch.setattr(sys.modules[__name__], "Tagged", type("Tagged", (Slotted,), namespace), raising=False)
    original = sys.modules[__name__].Tagged(3)
    original.tags, original._Slotted__hidden = ["a"], 7
    if has_dict:
        original.itself = original
    twin = CLONES[how](original)
    assert (type(twin), twin.tags, twin._Slotted__hidden) == (type(original), ["a"], 7)
    assert (twin.tags is original.tags, hasattr(twin, "unset")) == (how == "copy", False)
    assert not has_dict or twin.itself is (original if how == "copy" else twin)
