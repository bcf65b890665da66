from playwright.async_api import async_playwright, expect

from envs import BrowserOptions
from envs.launch import launch
from webagent.api.evaluation import evaluate


async def test_the_report_shows_each_step_and_keeps_markup_as_text(notes, task_file, served):
    task = {"goal": notes.markup, "start_url": notes.url, "answer": "7"}
    options = served(f'goto("{notes.url}notes")', f"stop({notes.markup!r})", 'stop("7")')
    path = task_file(task | {"id": f'">{notes.markup}'}, task)
    summary = await evaluate(path, **options | {"screenshots": None})

    async with (
        async_playwright() as playwright,
        await launch(playwright, BrowserOptions(), offline=True) as browser,
    ):
        page, requests = await browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        await page.goto(address := summary.folder.report.resolve().as_uri())
        await page.locator(".squares a.false-claim").click()
        episode = page.locator(".episode[open]")
        await expect(episode.locator("code").first).to_have_text(f'goto("{notes.url}notes")')
        for part, text in (("Page", notes.markup), ("Prompt", notes.markup), ("Reply", "goto")):
            await episode.get_by_text(part, exact=True).first.click()
            await expect(episode.locator("pre:visible").last).to_contain_text(text)
        pictures = await episode.locator("img").all()
        widths = [
            await p.evaluate("p => (p.loading = 'eager', p.decode().then(() => p.naturalWidth))")
            for p in pictures
        ]
        assert len(widths) == 2
        assert min(widths) > 50
        assert await page.locator("script, [onerror]").count() == 0
        assert [url for url in requests if not url.startswith("data:")] == [address]

        await page.get_by_label("false claim (1)").uncheck()
        await expect(page.locator(".episode:visible")).to_have_count(1)
