import functools
import pickle
import sys

import numpy as np
import pytest


def indifferent(leaves):
    return np.zeros(leaves.legal_mask.shape), np.zeros(len(leaves))


def check_sound(search):
    """No virtual loss is left, and every row can go on."""
    assert not search._trees.counts()[1].any()
    before = search.result().visits.sum(axis=1)
    assert np.array_equal(search.run(indifferent, 9, batch_size=5).visits.sum(axis=1), before + 9)


@pytest.fixture
def search(go):
    search = go.search.Search([go.Board(4)] * 2)
    search.run(indifferent, 5)
    return search


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda logits, values: (logits[:, 1:], values), r"logits must have shape \(6, 17\)"),
        (lambda logits, values: (logits, values[:, None]), r"values must have shape \(6,\)"),
        (lambda logits, values: (logits + np.nan, values), r"logits\[0, 0\] must be finite"),
        (lambda logits, values: (logits + np.inf, values), r"logits\[0, 0\] must be finite"),
        (lambda logits, values: (logits - np.inf, values), "-inf for every legal action"),
        (lambda logits, values: (logits, values + np.nan), "must be from -1 to 1, not nan"),
        (lambda logits, values: (logits, np.append(values[1:], 1.5)), r"values\[5\] must be from -1"),
        (lambda logits, values: (logits.astype(complex), values), "real numbers"),
        (lambda logits, values: logits, r"must return \(logits, values\)"),
    ],
)
def test_bad_evaluations_change_nothing(search, spoil, message):
    before = search.result().visits
    with pytest.raises(ValueError, match=message):
        search.run(lambda leaves: spoil(*indifferent(leaves)), 10, batch_size=6)
    assert np.array_equal(search.result().visits, before)
    check_sound(search)


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_an_evaluator_that_raises(search, error):
    def evaluate(leaves):
        raise error

    with pytest.raises(error):
        search.run(evaluate, 10, batch_size=6)
    check_sound(search)


def test_ctrl_c_at_any_moment(go, ctrl_c):
    for delay in np.random.default_rng(0).uniform(0.002, 0.01, 40):
        search = go.search.Search([go.Board(4)] * 2)
        assert ctrl_c(functools.partial(search.run, indifferent, 10**9, batch_size=4), delay)
        check_sound(search)


@pytest.mark.parametrize("cancel", ["plan", "clear"])
def test_leaves_that_were_cancelled_row_by_row_are_let_go(compiled, cancel):
    search = compiled.search.Search([compiled.Board(4)] * 2)
    batch, references = search.select()._batch, []
    references.append(sys.getrefcount(batch))
    for row in range(2):
        search.plan(5, rows=[row]) if cancel == "plan" else search.clear([row])
        references.append(sys.getrefcount(batch))
    assert np.diff(references).tolist() == [0, -1]


def test_leaves_are_updated_once_and_only_where_they_came_from(go, search):
    leaves = search.select(4)
    with pytest.raises(ValueError, match="another Search"):
        go.search.Search([go.Board(4)] * 2).update(leaves, *indifferent(leaves))
    with pytest.raises(ValueError, match="from -1 to 1"):
        search.update(leaves, indifferent(leaves)[0], np.full(4, 2))
    search.update(leaves, *indifferent(leaves))
    with pytest.raises(ValueError, match="already been updated"):
        search.update(leaves, *indifferent(leaves))
    assert search.result().visits.sum() == 14

    stale = search.select(4)
    search.advance([0, 1])
    for use in (lambda: search.update(stale, *indifferent(stale)), lambda: stale.board(0)):
        with pytest.raises(ValueError, match="before advance"):
            use()
    check_sound(search)


def test_cancelled_leaves_come_again(search):
    first = search.select(6)
    search.cancel(first)
    second = search.select(6)
    assert np.array_equal(first.planes, second.planes)
    for leaves in (second, first):
        search.update(leaves, *indifferent(leaves))
    check_sound(search)


def test_an_illegal_action_advances_no_game(go, search):
    search.advance([0, 1])
    with pytest.raises(go.IllegalMoveError, match="row 1") as raised:
        search.advance([1, 1])
    assert (raised.value.row, search.board(0).move_count) == (1, 1)


@pytest.mark.parametrize(
    "options",
    [
        {"root": "uct"},
        {"c_puct": -1},
        {"fpu": np.nan},
        {"noise": 0.3},
        {"noise": (0, 0.25)},
        {"noise": (0.3, 2)},
        {"max_nodes": 0},
        {"threads": 0},
    ],
    ids=str,
)
def test_bad_options_are_named(go, options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        go.search.Search(go.Board(3), **options)


def test_bad_arguments_are_named(go, search):
    calls = {
        "boards": lambda: go.search.Search([]),
        "shape": lambda: search.set_board(0, go.Board(5)),
        "row": lambda: search.board(2),
        "simulations": lambda: search.run(indifferent, [1, 2, 3]),
        "batch_size": lambda: search.run(indifferent, 1, batch_size=0),
        "seconds": lambda: search.run(indifferent, 1, seconds=-1),
        "evaluate": lambda: search.run(None, 1),
        "actions": lambda: search.advance([0, 17]),
        "temperature": lambda: search.result().sample(-1),
        "pickled": lambda: pickle.dumps(search),
    }
    for name, call in calls.items():
        with pytest.raises((TypeError, ValueError), match=name):
            call()
    check_sound(search)
