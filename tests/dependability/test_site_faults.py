"""A site that goes down, signs the agent out or redirects in a circle, and a browser that dies."""

import asyncio
import json
import threading
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import psutil
import pytest
from werkzeug import Request, Response
from werkzeug.utils import redirect

from envs import NOT_LOADED, BrowserFailure, Goto, Site, SiteUnavailable, open_page
from envs.sites.serving import serve_app
from explorer.crew import Errand
from explorer.kit import Kit
from tests.envs.conftest import Visit
from webagent.memory.findings import Findings
from webagent.memory.store import Store


def html(text, status=200):
    return Response(text, status, mimetype="text/html")


async def errand_to(url, env):
    async def work(kit):
        await kit.env.step(Goto(url))
        return Findings()

    return await Errand(work).run(Kit(env, None, None, None))


async def test_a_site_that_has_gone_fails_the_step_and_the_errand(browser):
    with serve_app(html('<a href="/next">Next</a>')) as url:
        page = Visit(browser, await browser.switch(Site(url)))
    assert NOT_LOADED in (await page.attempt("click(1)")).error
    with pytest.raises(SiteUnavailable, match="CONNECTION_REFUSED"):
        await errand_to("/next", browser)


async def test_an_outage_is_not_learnt_but_one_broken_page_is(browser, site):
    status = [200]
    await browser.switch(Site(site.put(lambda _: html("Home", status[0]))))
    broken = site.put("Back soon", status=503)
    assert "status 503" in (await browser.step(Goto(broken))).error
    assert await errand_to(broken, browser) == Findings()
    status[0] = 503
    with pytest.raises(SiteUnavailable, match="503"):
        await errand_to(broken, browser)


async def test_redirects_in_a_circle_fail_the_step_and_the_browser_goes_on(visit, site):
    page = await visit(f'<a href="{site.put(lambda request: redirect(request.path))}">Round</a>')
    assert NOT_LOADED in (await page.attempt("click(1)")).error
    assert "Round" in (await page.do("back()")).text
    await page.attempt(f"goto({site.put('<script>location.reload()</script>')!r})")
    assert NOT_LOADED in page.seen.error
    assert "Round" in (await page.env.reset()).text


async def test_a_sign_in_that_expires_is_named_and_its_form_is_not_learnt():
    sessions = {"ada"}

    @Request.application
    def members_only(request):
        if request.path == "/login":
            return html("<input type=password aria-label=Password>")
        return html("Inside") if request.cookies.get("session") in sessions else redirect("/login")

    with serve_app(members_only) as url:
        saved = {"cookies": [{"name": "session", "value": "ada", "url": url}]}
        Path("sign-in.json").write_text(json.dumps(saved))
        async with open_page(url, storage_state=Path("sign-in.json")) as env:
            assert await errand_to("/login", env) == Findings()
            sessions.clear()
            with pytest.raises(SiteUnavailable, match=r"has expired.*webagent login"):
                await errand_to("/orders", env)


async def test_a_browser_that_dies_in_mid_step_leaves_a_record_of_what_it_sent(
    agent, chat_server, site
):
    def kill(pid, _):
        with suppress(psutil.NoSuchProcess):
            psutil.Process(pid).kill()
        return html("Paid")

    start = site.put('<form method=post action="/pay"><button>Pay</button></form>')
    chat_server.script("Action: click(1)")
    async with agent(start, allow_writes=True) as dialogue:
        await dialogue.observe()
        env = dialogue._dialogue._session.browser
        session = await env._window.browser.new_browser_cdp_session()
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        site.put(partial(kill, next(p["id"] for p in processes if p["type"] == "browser")), "pay")
        result = await dialogue.run("pay")
        with pytest.raises(BrowserFailure):
            await env.screenshot()
        assert "Pay" in (await dialogue.observe()).text
    assert result.status == "error"
    assert f"after sending POST {site.url}pay" in result.answer
    with closing(Store(Path("demos.db"))) as store:
        assert store.episode(result.episode).failure == result.answer


async def test_a_run_interrupted_in_mid_step_keeps_a_record_of_what_it_sent(
    agent, chat_server, site
):
    def interrupt(_):
        run.get_loop().call_soon_threadsafe(run.cancel)
        over.wait()
        return html("Paid")

    over = threading.Event()
    site.put(interrupt, "pay")
    start = site.put('<form method=post action="/pay"><button>Pay</button></form>')
    chat_server.script("Action: click(1)")
    run = asyncio.create_task(agent(start, allow_writes=True).run("pay"))
    try:
        with pytest.raises(asyncio.CancelledError):
            await run
    finally:
        over.set()
    with closing(Store(Path("demos.db"))) as store:
        assert store.episodes()[0].answer == f"Interrupted, after sending POST {site.url}pay"


async def test_no_more_tabs_open_than_the_limit(visit, site, monkeypatch):
    monkeypatch.setattr("envs.performer.MOST_TABS", 2)
    page = await visit("Start")
    await page.do(f"new_tab({site.url!r})")
    assert "at most 2 tabs" in (await page.attempt(f"new_tab({site.url!r})")).error
    assert len(page.seen.tabs) == 2


async def test_a_step_that_never_ends_is_given_up(visit, site, monkeypatch):
    page = await visit('<a href="/slow?delay=3">Go</a>')
    with monkeypatch.context() as patch, pytest.raises(BrowserFailure):
        patch.setattr("envs.window.LONGEST_STEP_SECONDS", 0.3)
        await page.attempt("click(1)")
    assert "Go" in (await page.env.reset()).text
