"""One observation of a real application's page: its time, its tokens, and what it loses."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.environment import peers
from benchmarks.environment.report import print_table, ratio, spread
from envs import BrowserOptions, Element, Scroll, open_page
from envs.sites.catalog import start_site

TOKENIZER = "HuggingFaceTB/SmolLM2-360M-Instruct"
PAGES = {
    "shop: catalogue": "/catalogue/",
    "shop: orders": "/dashboard/orders/",
    "shop: stock": "/dashboard/catalogue/",
    "forum: index": "/",
    "forum: topics": "/forum/cooking-6/",
    "tracker: query": "/query?status=!closed&max=100",
    "tracker: report": "/report/1",
    "tracker: ticket": "/ticket/3",
}
CONTENDERS = {
    "ours": "**webagent**",
    "snapshot": "Playwright",
    "browser_use": "browser-use",
    "plain": "Floor",
}
SCREENS_CHECKED = 3


def token_counter() -> Callable[[str], int]:
    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json"))
    return lambda text: len(tokenizer.encode(text).ids)


async def measure(quick: bool) -> None:
    with ExitStack() as stack:
        roots = {
            name: stack.enter_context(start_site(name)).url for name in ("shop", "forum", "tracker")
        }
        urls = {name: urljoin(roots[name.split(":")[0]], path) for name, path in PAGES.items()}
        job = {"urls": urls, "samples": 2 if quick else 20, "viewport": BrowserOptions().viewport}
        results = {contender: peers.run(contender, **job) for contender in CONTENDERS}
        _print_times(results)
        _print_tokens(results)
        await _print_losses(urls)


def _print_times(results: dict[str, Any]) -> None:
    def row(name: str, pages: Sequence[str]) -> list[str]:
        times = {
            contender: [ms for page in pages for ms in result[page]["ms"]]
            for contender, result in results.items()
        }
        ratios = (ratio(times[peer], times["ours"]) for peer in ("snapshot", "browser_use"))
        return [name, *map(spread, times.values()), *ratios]

    header = ["Observation, ms", *CONTENDERS.values(), "Playwright ÷ ours", "browser-use ÷ ours"]
    print_table(header, [*(row(page, [page]) for page in PAGES), row("All", list(PAGES))])


def _print_tokens(results: dict[str, Any]) -> None:
    count = token_counter()

    def row(name: str, pages: Sequence[str]) -> list[object]:
        tokens = {
            contender: sum(count(result[page]["text"]) for page in pages)
            for contender, result in results.items()
        }
        return [name, *tokens.values(), f"{tokens['ours'] / tokens['browser_use']:.2f}"]

    header = ["Tokens", *CONTENDERS.values(), "Ours ÷ browser-use"]
    print_table(header, [*(row(page, [page]) for page in PAGES), row("All", list(PAGES))])


async def _print_losses(urls: dict[str, str]) -> None:
    script = Path(__file__).with_name("visible.js").read_text(encoding="utf-8")
    rows, losses = [], []
    for name, url in urls.items():
        tally = Counter[str]()
        async with open_page(url) as env:
            seen = await env.observe()
            for screen in range(1, SCREENS_CHECKED + 1):
                visible = await env._window.tab.page.evaluate(script)
                texts = list(lost_texts(visible["texts"], seen.text))
                controls = list(lost_controls(visible["controls"], seen.elements))
                tally.update(screens=1, texts=len(visible["texts"]), lost_texts=len(texts))
                tally.update(controls=len(visible["controls"]), lost_controls=len(controls))
                losses += [f"- Lost on {name}, screen {screen}: {x!r}" for x in texts + controls]
                if (seen := await env.step(Scroll("down"))).error:
                    break
        rows.append([name, *tally.values()])
    print_table(["In the viewport", "Screens", "Texts", "Lost", "Controls", "Lost"], rows)
    print(*losses, "", sep="\n")


def lost_texts(visible: list[str], observation: str) -> Iterator[str]:
    """A text that is on the screen three times must be in the observation three times.

    Spaces do not count, nor does the colon after a label.
    """
    squeezed = "".join(observation.split())
    for text, times in Counter(visible).items():
        yield from [text] * (times - squeezed.count("".join(text.split()).rstrip(":")))


def lost_controls(visible: list[dict[str, Any]], elements: Sequence[Element]) -> Iterator[str]:
    """Each control needs an element of its own in the same place."""
    unclaimed = list(elements)
    for control in visible:
        overlaps = [_overlap(control["box"], element.box) for element in unclaimed]
        if max(overlaps, default=0) > 0.5:
            del unclaimed[overlaps.index(max(overlaps))]
        else:
            yield " ".join(control["html"].split())


def _overlap(one: Sequence[float], other: Sequence[float]) -> float:
    """The shared area of two boxes, as a part of the smaller."""
    width, height = (
        max(0, min(one[i] + one[i + 2], other[i] + other[i + 2]) - max(one[i], other[i]))
        for i in (0, 1)
    )
    return width * height / max(1, min(one[2] * one[3], other[2] * other[3]))
