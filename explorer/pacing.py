"""Browsing at a pace that a live site can bear."""

import asyncio

from envs import Action, Env, Observation

GENTLE_INTERVAL = 0.5


class GentleEnv:
    """Keeps to two actions a second, for a site that other people are using."""

    def __init__(self, env: Env) -> None:
        self._env = env
        self._next_turn = 0.0

    async def reset(self, seed: int = 0) -> Observation:
        await self._turn()
        return await self._env.reset(seed)

    async def observe(self) -> Observation:
        return await self._env.observe()

    async def step(self, action: Action) -> Observation:
        await self._turn()
        return await self._env.step(action)

    async def _turn(self) -> None:
        clock = asyncio.get_running_loop().time
        await asyncio.sleep(self._next_turn - clock())
        self._next_turn = clock() + GENTLE_INTERVAL
