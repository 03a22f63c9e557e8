"""Search with a free evaluator, beside a loop that only builds the same leaves, and mctx on pgx."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import ponnuki
from benchmarks.games import Game
from benchmarks.harness import FALLBACK, OURS, Contestant, Result, fallback, peer, race

_COUNT = 128
_ANSWERS = 4096
_PEER_COUNT = 16


def mid_games(games: list[Game], count: int, package: Any = ponnuki) -> list[Any]:
    return [game.board(package, len(game.actions) // 2) for game in (games * count)[:count]]


def free_evaluator(actions: int, sharpness: float, pass_bonus: float = 0) -> Callable[[Any], tuple[Any, Any]]:
    """Return an evaluator that hands out ready-made random answers. Sharper priors make deeper trees."""
    rng, used = np.random.default_rng(0), 0
    logits = (sharpness * rng.standard_normal((_ANSWERS, actions))).astype(np.float32)
    logits[:, -1] += pass_bonus
    values = rng.uniform(-0.1, 0.1, _ANSWERS).astype(np.float32)

    def evaluate(leaves: Any) -> tuple[Any, Any]:
        nonlocal used
        count = len(leaves)
        first, used = used % (_ANSWERS - count), used + count
        return logits[first : first + count], values[first : first + count]

    return evaluate


def searching(
    name: str,
    boards: list[Any],
    simulations: int,
    sharpness: float = 2,
    batch_size: int | None = None,
    package: Any = ponnuki,
    pass_bonus: float = 0,
    **options: Any,
) -> Contestant:
    evaluate = free_evaluator(boards[0].pass_action + 1, sharpness, pass_bonus)
    legal = package.observe(boards)[1]

    def run() -> Any:
        return package.search.Search(boards, **options).run(evaluate, simulations, batch_size=batch_size)

    def check(result: Any) -> bool:
        return bool(((result.visits * legal).sum(axis=1) == simulations).all())

    return Contestant(name, run, len(boards) * simulations, check)


def building_leaves(boards: list[Any], simulations: int, sharpness: float = 2, **options: Any) -> Contestant:
    """The loop keeps every leaf's board, so that each new one takes a single move."""
    answer = free_evaluator(boards[0].pass_action + 1, sharpness)
    numbers = {(row, tuple(board.moves)): row for row, board in enumerate(boards)}
    script, depths = [], []
    last_planes: list[Any] = []

    def record(leaves: Any) -> tuple[Any, Any]:
        steps = []
        for index, row in enumerate(leaves.rows.tolist()):
            moves = tuple(leaves.board(index).moves)
            if (row, moves) not in numbers:
                steps.append((numbers[row, moves[:-1]], moves[-1][1]))
                numbers[row, moves] = len(numbers)
                depths.append(len(moves) - boards[row].move_count)
        script.append(steps)
        last_planes[:] = [leaves.planes]
        return answer(leaves)

    ponnuki.search.Search(boards, **options).run(record, simulations)

    def run() -> Any:
        known = boards.copy()
        for steps in script[1:]:
            for parent, action in steps:
                leaf = known[parent].copy()
                leaf.play(action)
                known.append(leaf)
            planes, _ = ponnuki.observe(known[-len(steps) :], dtype=np.float32)
        return planes

    differs = f"only copies, plays and observes the leaves, which lie {np.mean(depths):.0f} moves deep"
    return Contestant(
        "a Python loop",
        run,
        len(depths),
        lambda planes: np.array_equal(planes, last_planes[0]),
        True,
        differs,
    )


def mctx(games: list[Game], simulations: int) -> Contestant | None:
    if not (peer("mctx") and peer("pgx")):
        return None
    jax, library, size = peer("jax"), peer("mctx"), games[0].size
    env, key = peer("pgx").make(f"go_{size}x{size}"), jax.random.PRNGKey(0)
    step = jax.jit(jax.vmap(env.step))
    chosen = sorted(games, key=lambda game: -len(game.actions))[:_PEER_COUNT]
    state = jax.vmap(env.init)(jax.random.split(key, len(chosen)))
    for move in range(len(chosen[-1].actions) // 2):
        state = step(state, np.array([game.actions[move] for game in chosen]))
    logits, values = free_evaluator((size * size) + 1, 2)(chosen)

    def expand(_: Any, __: Any, action: Any, before: Any) -> tuple[Any, Any]:
        after = step(before, action)
        output = library.RecurrentFnOutput(
            reward=after.rewards[np.arange(len(chosen)), before.current_player],
            discount=jax.numpy.where(after.terminated, 0.0, -1.0),
            prior_logits=jax.numpy.where(after.legal_action_mask, logits, -1e9),
            value=values,
        )
        return output, after

    @jax.jit  # type: ignore[untyped-decorator]
    def search(start: Any) -> Any:
        root = library.RootFnOutput(prior_logits=logits, value=values, embedding=start)
        found = library.muzero_policy(None, key, root, expand, simulations, ~start.legal_action_mask)
        return found.search_tree.summary().visit_counts

    search(state)
    return Contestant(
        "mctx on pgx",
        lambda: np.asarray(search(state)),
        len(chosen) * simulations,
        lambda visits: (visits.sum(axis=1) == simulations).all(),
        differs=f"{len(chosen)} games, under `jit`; it is made for accelerators, not this CPU",
    )


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    for size in (19, 9):
        boards, work = mid_games(games[size], _COUNT), f"`Search`, {size}x{size}"
        slow = searching(FALLBACK, mid_games(games[size], 4, fallback()), 100, package=fallback())
        loop = building_leaves(boards, 100)
        yield race(work, "simulation", [searching(OURS, boards, 100), loop, mctx(games[size], 100), slow])
        if size == 19:  # a negative first-play reduction tries every move once before any twice
            flat = [searching(OURS, boards, 100, fpu=-10), building_leaves(boards, 100, fpu=-10)]
            yield race(f"{work}, one move deep", "simulation", flat)
        many = searching(f"itself with {_COUNT} games", boards, 100)
        alone = searching(OURS, boards[:1], 3200, batch_size=32)
        yield race(f"{work}, one game in batches of 32", "simulation", [alone, many, loop])
        threaded = [searching(OURS, boards, 100, threads=2), searching("itself on one thread", boards, 100)]
        yield race(f"{work}, two threads", "simulation", threaded)
        deep = [searching(OURS, boards[:16], 1600, 12), building_leaves(boards[:16], 1600, 12)]
        yield race(f"{work}, deep trees", "simulation", deep)
