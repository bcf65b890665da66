"""Steps and resets on MiniWoB: the same episodes and moves for every contender."""

from typing import Any

from benchmarks.environment import peers
from benchmarks.environment.contenders.contract import Episode
from benchmarks.environment.rehearsal import rehearse
from benchmarks.environment.report import print_table, ratio, spread
from envs.sites.miniwob import miniwob_tasks, start_miniwob

NOT_IN_BROWSERGYM = ("button-delay", "chase-circle", "hover-shape", "moving-items", "simon-says")
VIRTUAL, REAL = "**webagent**, virtual clock (default here)", "**webagent**, real clock"

Samples = dict[str, dict[str, Any]]
"""By the name of the step or episode: its `ms`, whether it was `right`, and its `kind`."""


def shared_tasks() -> list[str]:
    """The tasks that every contender has."""
    return [
        task for task in miniwob_tasks() if not task.startswith(("flight.", *NOT_IN_BROWSERGYM))
    ]


async def measure(quick: bool) -> None:
    tasks = shared_tasks()[:: 20 if quick else 1]
    with start_miniwob(tasks[0]) as site:
        episodes = await rehearse(site.root, tasks)
        results = _play_all(site.root, episodes)
    unplayed = sorted(set(tasks) - {episode["task"] for episode in episodes})
    print(f"Played {len(episodes)} of {len(tasks)} tasks; not {', '.join(unplayed)}.\n")
    _print_steps({name: result["steps"] for name, result in results.items()})
    _print_resets({name: result["resets"] for name, result in results.items()})
    for name in (VIRTUAL, REAL):
        for samples in results[name].values():
            for key in samples.keys() - _counted(samples).keys():
                print(f"- Not counted for {name}: {key}")
    print()


def _play_all(root: str, episodes: list[Episode]) -> dict[str, dict[str, Samples]]:
    def play(contender: str, share: list[Episode] = episodes, **options: object) -> Any:
        return peers.run(contender, root=root, episodes=share, options=options)

    driver = peers.chromedriver()
    return {
        VIRTUAL: play("ours", virtual_clock=None),
        REAL: play("ours", virtual_clock=False),
        "Selenium `miniwob`, real clicks": play("selenium", driver=driver, real_clicks=True),
        "Selenium `miniwob`, scripted clicks": play("selenium", driver=driver, real_clicks=False),
        "BrowserGym, delays at 0": play("browsergym", episodes[::3], delays=False),
        "BrowserGym, defaults": play("browsergym", episodes[::16], delays=True),
        "Floor: raw input, the page's text, no waiting": play("plain"),
    }


def _counted(samples: Samples, kind: str | None = None) -> dict[str, float]:
    return {
        key: sample["ms"]
        for key, sample in samples.items()
        if sample["right"] and kind in (None, sample["kind"])
    }


def _ratios(name: str, results: dict[str, Samples]) -> list[str]:
    """Against each of our clocks, over the samples that count for both sides."""
    theirs, ratios = _counted(results[name]), []
    for ours in (_counted(results[VIRTUAL]), _counted(results[REAL])):
        both = theirs.keys() & ours.keys()
        ratios.append(ratio([theirs[key] for key in both], [ours[key] for key in both]))
    return ratios


def _print_steps(results: dict[str, Samples]) -> None:
    header = ["Step, ms", "All", "Clicks", "Typing", "Effect not shown", "÷ virtual", "÷ real"]
    rows = (
        [
            name,
            *(spread(_counted(samples, kind).values()) for kind in (None, "click", "type")),
            f"{len(samples) - len(_counted(samples))} of {len(samples)}",
            *_ratios(name, results),
        ]
        for name, samples in results.items()
    )
    print_table(header, rows)


def _print_resets(results: dict[str, Samples]) -> None:
    rows = (
        [
            name,
            spread(_counted(samples).values()),
            f"{len(samples) - len(_counted(samples))} of {len(samples)}",
            *_ratios(name, results),
        ]
        for name, samples in results.items()
    )
    print_table(["Reset, ms", "All", "Unlike a fresh load", "÷ virtual", "÷ real"], rows)
