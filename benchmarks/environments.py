"""The vector environment, beside Gymnasium's loop over single ones."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import ponnuki
from benchmarks.games import Game
from benchmarks.harness import OURS, Contestant, Result, peer, race

_COUNT, _STEPS = 256, 200


def stepping(name: str, envs: Any) -> Contestant:
    """The agent takes the first legal action, which is cheap, and plays whole games."""

    def run() -> Any:
        _, info = envs.reset(seed=0)
        episodes = 0
        for _ in range(_STEPS):
            _, rewards, terminated, _, info = envs.step(info["action_mask"].view(bool).argmax(axis=1))
            episodes += (terminated & (rewards != 0)).sum()
        return episodes, envs.single_action_space.n - info["action_mask"].sum(axis=1)

    return Contestant(name, run, _COUNT * _STEPS, lambda result: result[0] > 0 or result[1].mean() > 100)


def run(games: dict[int, list[Game]]) -> Iterator[Result]:
    for size in (19, 9) if (gymnasium := peer("gymnasium")) else ():
        ours = ponnuki.envs.vector_env(_COUNT, size)
        singles = gymnasium.vector.SyncVectorEnv([partial(ponnuki.envs.gymnasium_env, size)] * _COUNT)
        contestants = [stepping(OURS, ours), stepping("a `SyncVectorEnv`", singles)]
        yield race(f"`vector_env` of {_COUNT}, {size}x{size}", "game step", contestants)
