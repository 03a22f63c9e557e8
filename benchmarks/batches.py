"""Batch.step, beside filling its outputs, OpenSpiel in a loop, envpool and pgx."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

import ponnuki
from benchmarks.games import Game, replayer, spiel_stones
from benchmarks.harness import FALLBACK, OURS, Contestant, Result, fallback, peer, race

_COUNT = 1024
_PEER_COUNT = 16


def script(games: list[Game], count: int) -> Any:
    """Return the actions for each step and row: whole games, each ended by two passes, one after another."""
    steps = max(len(game.actions) for game in games) + 2
    rows = []
    for row in range(count):
        rest = itertools.islice(itertools.cycle(games), row % len(games), None)
        actions = itertools.chain.from_iterable([*game.actions, *[game.size**2] * 2] for game in rest)
        rows.append(list(itertools.islice(actions, steps)))
    return np.array(rows).T.copy()


def stepping(
    name: str,
    games: list[Game],
    count: int = _COUNT,
    reuse: bool = True,
    package: Any = ponnuki,
    **options: Any,
) -> Contestant:
    batch, actions = package.Batch(count, games[0].size, max_moves=None, **options), script(games, count)
    out = batch.reset() if reuse else None

    def run() -> Any:
        batch.reset()
        for row in actions:
            timestep = batch.step(row, out=out)
        return timestep

    def check(timestep: Any) -> bool:
        planes, masks = package.observe(
            map(batch.board, range(count)), channels_last="channels_last" in options
        )
        ended = [batch.finished(row).stones.tolist() for row in range(count)]
        return (
            np.array_equal(timestep.observation, planes)
            and np.array_equal(timestep.legal_mask, masks)
            and all(stones in [game.final for game in games] for stones in ended)
        )

    return Contestant(name, run, actions.size, check)


def filling(size: int, count: int = _COUNT) -> Contestant:
    out = ponnuki.Batch(count, size).reset()

    def run() -> Any:
        for _ in range(100):
            out.observation.fill(True)
            out.legal_mask.fill(True)
        return out

    differs = "only fills planes and masks that already exist"
    return Contestant("`fill`", run, 100 * count, lambda out: out.observation.all(), True, differs)


def openspiel(games: list[Game]) -> Contestant | None:
    if not peer("pyspiel"):
        return None
    rules = peer("pyspiel").load_game("go", {"board_size": games[0].size})
    observer = peer("open_spiel.python.observation").make_observation(rules)

    def play(game: Game) -> Any:
        state = rules.new_initial_state()
        for action in game.actions:
            state.apply_action(action)
            observer.set_from(state, 0)
            state.legal_actions()
        return state

    differs = "4 planes into a reused buffer, and a list of moves; nothing is stacked or made a mask"
    return replayer("OpenSpiel in a loop", games[::4], play, spiel_stones, differs=differs)


def _common_start(games: list[Game]) -> tuple[Any, list[Any]]:
    """Return the actions of the longest games while all of them run, and the stones after that."""
    chosen = sorted(games, key=lambda game: -len(game.actions))[:_PEER_COUNT]
    steps = len(chosen[-1].actions)
    stones = [game.board(moves=steps).stones.tolist() for game in chosen]
    return np.array([game.actions[:steps] for game in chosen], np.int32).T.copy(), stones


def envpool(games: list[Game]) -> Contestant | None:
    if not peer("envpool"):
        return None
    (actions, stones), size = _common_start(games), games[0].size
    pool = peer("envpool").make_gymnasium(f"Go{size}x{size}-v1", num_envs=len(stones), num_threads=1)

    def run() -> Any:
        pool.reset()
        for row in actions:
            info = pool.step(row)[4]
        return info["board"]

    differs = f"{len(stones)} games; also the other player's planes, and the areas"
    return Contestant("envpool", run, actions.size, lambda boards: boards.tolist() == stones, differs=differs)


def pgx(games: list[Game]) -> Contestant | None:
    if not peer("pgx"):
        return None
    (actions, stones), size, jax = _common_start(games), games[0].size, peer("jax")
    env = peer("pgx").make(f"go_{size}x{size}")
    start = jax.vmap(env.init)(jax.random.split(jax.random.PRNGKey(0), len(stones)))
    step = jax.jit(jax.vmap(env.step))
    step(start, actions[0])

    def run() -> Any:
        state = start
        for row in actions:
            state = step(state, row)
        planes = np.asarray(state.observation).astype(int)
        return (planes[..., 0] - planes[..., 1]) * (-1) ** len(actions)

    differs = f"{len(stones)} games, under `jit` and `vmap`; it is made for accelerators, not this CPU"
    return Contestant("pgx", run, actions.size, lambda boards: boards.tolist() == stones, differs=differs)


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    for size in (19, 9):
        some = games[size]
        fresh = stepping(OURS, some, reuse=False)
        slow = stepping(FALLBACK, some, 4, reuse=False, package=fallback())
        peers = [openspiel(some), envpool(some), pgx(some)]
        yield race(f"`Batch.step`, {size}x{size}", "game step", [fresh, filling(size), *peers, slow])
        entered = [stepping(OURS, some), filling(size), openspiel(some)]
        yield race(f"`Batch.step` with `out=`, {size}x{size}", "game step", entered)
    full = games[19]
    last = stepping(OURS, full, channels_last=True)
    yield race("`Batch.step` with `out=`, channels last", "game step", [last, filling(19)])
    one = stepping("itself on one thread", full)
    yield race("`Batch.step` with `out=`, two threads", "game step", [stepping(OURS, full, threads=2), one])
    smaller = [stepping(f"itself with {count:,}", full, count) for count in (1024, 5120)]
    entered = [stepping(OURS, full, 10_240), *smaller, filling(19, 10_240)]
    yield race("`Batch.step` with `out=`, 10,240 games", "game step", entered)
