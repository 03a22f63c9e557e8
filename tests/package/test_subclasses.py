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


def test_a_board_s_subclass_can_say_how_it_is_made_and_what_is_copied(go):
    class Tagged(go.Board):
        def __new__(cls, tag):
            return super().__new__(cls)

        def __init__(self, tag):
            super().__init__(3)
            self.tag, self.uncopyable = tag, memoryview(b"")

        def __getnewargs__(self):
            return (self.tag,)

        def __getstate__(self):
            return {**super().__getstate__(), "attributes": {"tag": self.tag}}

    board = Tagged("x")
    board.play(4)
    twin = copy.deepcopy(board)
    assert (twin.tag, twin.moves, hasattr(twin, "uncopyable")) == ("x", [(1, 4)], False)
