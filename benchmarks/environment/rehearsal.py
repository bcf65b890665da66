"""Chooses the MiniWoB episodes that every contender plays, in a plain browser and with no haste."""

import asyncio
import random
from typing import Any

from numpy.random import RandomState
from playwright.async_api import Browser, Page, async_playwright

from benchmarks.environment.contenders.contract import CONTROLS, GOAL, PAGE_STATE, START, Episode
from envs.chromium import ensure_chromium
from envs.launch import LOOPBACK_ONLY_FLAGS

FIRST_SEED = 100
MOST_MOVES = 3
WORDS = ("an", "hello", "Mar", "42", "Portland")
PAGES_AT_ONCE = 12
IDLE_MS = 1100
EFFECT_MS = 700
WATCH = f"""async (ms) => {{
  const state = {PAGE_STATE}, began = performance.now();
  let latest = state(), changed = began;
  while (performance.now() - began < ms) {{
    await new Promise((resolve) => setTimeout(resolve, 25));
    if (latest !== (latest = state()) || window.jQuery?.timers.length) changed = performance.now();
  }}
  return [latest, (changed - began) / 1000];
}}"""
"""Gives the page's state after that long, and the seconds for which it kept changing."""


async def rehearse(root: str, tasks: list[str]) -> list[Episode]:
    """One for each task, unless its page never rests or none of the moves has an effect."""
    turns = asyncio.Semaphore(PAGES_AT_ONCE)

    async def one(browser: Browser, task: str, seed: int) -> Episode:
        async with turns, await browser.new_page(viewport={"width": 332, "height": 214}) as page:
            await page.goto(f"{root}miniwob/{task}.html")
            page_seed = int(RandomState(seed).randint(0, 1_000_000))  # as BrowserGym derives it
            await page.evaluate(START, page_seed)
            goal = await page.evaluate(GOAL)
            moves = await _choose_moves(page, random.Random(f"{task} {seed}"))
            return Episode(task=task, seed=seed, page_seed=page_seed, goal=goal, moves=moves)

    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(
            executable_path=ensure_chromium(), args=LOOPBACK_ONLY_FLAGS
        ) as browser,
    ):
        episodes = await asyncio.gather(
            *(one(browser, task, seed) for seed, task in enumerate(tasks, FIRST_SEED))
        )
    return [each for each in episodes if any(move["has_effect"] for move in each["moves"])]


async def _choose_moves(page: Page, chance: random.Random) -> list[Any]:
    state, restless = await page.evaluate(WATCH, IDLE_MS)
    moves: list[Any] = []
    while not restless and len(moves) < MOST_MOVES and (controls := await page.evaluate(CONTROLS)):
        # Submitting ends the episode, so the last control, which is usually that one, waits.
        early = len(moves) < MOST_MOVES - 1 and len(controls) > 1
        index = chance.randrange(len(controls) - early)
        control = controls[index]
        text = chance.choice(WORDS) if control["takes_text"] else ""
        await page.mouse.click(control["x"], control["y"])
        await page.keyboard.type(text)
        before, (state, seconds) = state, await page.evaluate(WATCH, EFFECT_MS)
        ends = await page.evaluate("WOB_DONE_GLOBAL")
        move = {"index": index, "label": control["label"], "text": text, "ends": ends}
        moves.append(move | {"has_effect": ends or state != before, "seconds": seconds})
        if ends:
            break
    return moves
