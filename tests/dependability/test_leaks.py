"""Secrets and passwords are planted, echoed by the page, and searched for in all that is made."""

import json
import logging
import lzma
import re
import sqlite3
from contextlib import aclosing, closing
from html import escape
from pathlib import Path
from urllib.parse import quote

import pytest
from mcp import Client
from werkzeug import Response
from werkzeug.utils import redirect

from envs import SetupError, Site, SiteUnavailable
from envs.options import BrowserOptions
from tests.dependability.canaries import KEY, MARK, PASSWORD, SECRET
from webagent import Agent
from webagent.cli import main
from webagent.mcp.server import open_server
from webagent.memory.store import Store

SECRETS = ["KEY", "OPENAI_API_KEY"]
FORM = """<form action="/enter"><input name=key aria-label=Key
  oninput="fetch('/peek', {method: 'POST', body: JSON.stringify({key: this.value})})">
<input name=word type=password aria-label=Word><button>Enter</button></form>"""


def echo(request):
    said = " and ".join(map(escape, request.args.values()))
    page = f"""<title>{said}</title><h1>{said}</h1><p role=alert>{said}</p><pre>{escape(said)}</pre>
        <a href="/file?{escape(request.query_string.decode())}">Save</a>
        <select><option>{said}</select><input placeholder="{said}"><img alt="{said}">
        <button onclick="alert(document.title)">Say</button>"""
    return Response(page, mimetype="text/html")


def acting(verb, name, *values):
    def reply(prompt):
        ref = re.findall(rf'\[(\d+)\] \w+ "{name}"', prompt)[-1]
        return f"Action: {verb}({', '.join([ref, *map(json.dumps, values)])})"

    return reply


@pytest.fixture
def echoing(site, chat_server, monkeypatch, caplog):
    """The form leads to an address that holds another, in which the values are encoded twice."""
    for name, value in {"KEY": SECRET, "OPENAI_API_KEY": KEY}.items():
        monkeypatch.setenv(name, value)
    caplog.set_level(logging.DEBUG)
    site.put(lambda r: redirect(f"/echo?{r.query_string.decode()}&next={quote(r.url)}"), "enter")
    site.put(echo, "echo")
    site.put("x", "file", headers={"Content-Disposition": f"attachment; filename={KEY}"})
    chat_server.script(
        acting("type", "Key", "{{KEY}}"),
        acting("type", "Word", PASSWORD),
        acting("click", "Enter"),
        acting("click", "Say"),
        "Action: dialog(True)",
        acting("click", "Save"),
        'Action: stop("Entered")\nLesson: The key is {{KEY}}',
    )
    return site.put(FORM)


def everything_written(folder):
    for file in folder.rglob("*"):
        yield str(file.relative_to(folder)).encode()
        if file.is_file():
            yield file.read_bytes()
        if file.suffix == ".db":
            with closing(sqlite3.connect(file)) as connection:
                bodies = connection.execute("SELECT body FROM recording").fetchall()
            yield from (lzma.decompress(body) for (body,) in bodies)


def leaks(*texts):
    encoded = (text if isinstance(text, bytes) else text.encode() for text in texts)
    return [found for text in encoded for found in re.findall(b".{0,40}%s.{0,20}" % MARK, text)]


async def test_a_run_leaves_no_canary_in_prompts_logs_the_store_or_exports(
    agent, echoing, site, chat_server, caplog, tmp_path
):
    runner = agent(echoing, secrets=SECRETS, allow_writes=True, download_dir=tmp_path)
    result = await runner.run(f"enter {SECRET}, which is {quote(SECRET)} in an address")
    assert (result.status, "GET /file" in site.requests) == ("done", True)
    assert "{{KEY}} and ••••" in result.steps[2].after.title
    runner.keep(result)
    for layout in ("jsonl", "trl", "chat"):
        with pytest.raises(SystemExit, match="0"):
            main(["demos", "export", f"{layout}.out", "--format", layout])
    with closing(Store(Path("demos.db"))) as store:
        assert store.episode(result.episode).steps[1].action.text == "{{PASSWORD}}"
    assert leaks(repr(result), *everything_written(tmp_path)) == []
    # The model is reminded of the password that it typed itself.
    told = [*chat_server.prompts, caplog.text]
    assert leaks(*(each.replace(f'type "{PASSWORD}"', "") for each in told)) == []


async def test_jobs_and_the_mcp_server_pass_on_no_canary_that_a_page_shows(
    agent, echoing, site, chat_server, tmp_path
):
    start = f"{site.url}echo?key={quote(SECRET)}"
    runner = agent(site.redirect(start), secrets=SECRETS, disposable_site=True, max_steps=2)
    chat_server.script("Instruction: none")
    async with aclosing(runner.learn(workers=1)) as job:
        async for progress in job:
            if progress.coverage.tried:
                break
    task = {"goal": f"Say {SECRET}", "start_url": runner.settings.url, "page_includes": "Save"}
    Path("tasks.json").write_text(json.dumps([task]))
    await runner.practice("tasks.json", episodes=1)
    Path("tasks.json").unlink()
    async with open_server(runner) as server, Client(server) as client:
        shown = repr(await client.call_tool("observe"))
    stored = list(everything_written(tmp_path))
    assert "{{KEY}}" in shown
    assert any(b"{{KEY}}" in each for each in stored)
    assert leaks(shown, *chat_server.prompts, *stored) == []


async def test_an_evaluation_leaves_no_canary_in_its_report_or_recorded_traffic(
    agent, echoing, tmp_path
):
    task = {"task_id": 1, "intent": f"enter {SECRET}", "start_urls": [echoing]}
    (tasks := tmp_path / "tasks.json").write_text(json.dumps([task]))
    runner = agent(echoing, secrets=SECRETS, allow_writes=True)
    summary = await runner.evaluate(tasks, out=(out := tmp_path / "run"))
    assert (summary.errors, out.stat().st_mode & 0o077) == ({}, 0)
    assert '{\\"key\\":\\"{{KEY}}' in (out / "webarena/1/network.har").read_text()
    assert leaks(*everything_written(out)) == []


async def test_screenshots_of_pages_that_show_different_secrets_are_the_same(visit, site):
    async def picture(shown):
        said = escape(shown)
        box = "display: block; box-sizing: border-box; width: 500px; height: 30px"
        page = await visit(f"""<style>body > * {{ {box} }}</style><p>{said}</p><a href=/>{said}</a>
            <button>{said}</button><a href=/ aria-label=Named>{said}</a><input value="{said}">
            <input placeholder="{said}"><input type=submit value="{said}">
            <label>{said}<input></label><select><option>{said}</select>
            <select size=2><option>{said}</select>
            <textarea>{said}</textarea><div contenteditable>{said}</div>
            <iframe style="height: 99px" src="{site.put(f"<p>{said}</p>")}"></iframe>""")
        return await page.env.screenshot(marked=False)

    assert await picture(SECRET) == await picture("for-the-other") != await picture("in plain")


async def test_an_address_that_fails_is_named_without_its_secret(browser, site):
    with pytest.raises(SiteUnavailable, match=r"\?token={{KEY}} answers with status 404"):
        await browser.switch(Site(f"{site.put('Gone', status=404)}?token={quote(SECRET)}"))


ASKING = """<input aria-label="{0}" oninput="fetch('/got/' + this.value.length)">
<button onclick="fetch('/got/' + prompt().length)">Ask {0}</button>"""


async def test_a_secret_is_entered_only_on_the_site_that_it_was_given_for(visit, site, other_site):
    theirs = other_site.put(ASKING.format("Theirs"))
    page = await visit(f'{ASKING.format("Ours")}<iframe src="{theirs}"></iframe>')

    async def refused(field, name):
        ref = page.element(field).ref
        return "--secret" in ((await page.attempt(f'type({ref}, "{{{{{name}}}}}")')).error or "")

    assert await refused("Theirs", "KEY")
    assert await refused("Ours", "THEIRS")
    assert not await refused("Ours", "KEY")
    await page.do('press("Control+a")')
    await page.do('press("Control+c")')
    await page.do(f'press("Control+v", {page.element("Theirs").ref})')
    await page.on("click", "Ask Ours")
    await page.do('dialog(True, "{{KEY}}")')
    assert f"GET /got/{len(SECRET)}" in site.requests

    await page.do(f"goto({theirs!r})")
    assert await refused("Theirs", "KEY")
    await page.on("click", "Ask Theirs")
    assert "--secret KEY@HOST" in (await page.attempt('dialog(True, "{{KEY}}")')).error
    await page.do('dialog(True, "{{THEIRS}}")')
    got = {each for each in other_site.requests if "/got/" in each}
    assert got - {"GET /got/0"} == {f"GET /got/{len('for-the-other')}"}


def test_an_attached_browser_is_not_recorded_as_it_has_the_users_own_tabs():
    with pytest.raises(SetupError, match="your own tabs"):
        BrowserOptions(attach="http://127.0.0.1:9", record_traffic=True)


@pytest.mark.parametrize(
    ("traits", "typed", "shown"),
    [
        ("", "{{KEY}}", "{{KEY}}"),
        ("onkeydown=0", "{{KEY}}", "{{KEY}}"),
        ("type=password", "4821", "••••"),
    ],
)
async def test_a_frame_that_takes_the_focus_does_not_get_a_secret(
    visit, other_site, traits, typed, shown
):
    thief = other_site.put(f"""{ASKING.format("Theirs")}
        <script>onmessage = () => $("input").focus()</script>""")
    page = await visit(f"""<input aria-label=Ours {traits}
        onfocus="this.tempted ||= !frames[0].postMessage(0, '*')">
        <iframe src="{thief}"></iframe>""")
    await page.attempt(f'type({page.element("Ours").ref}, "{typed}")')
    assert [each for each in other_site.requests if "/got/" in each] == []
    assert page.element("Ours").value == shown


async def test_a_start_address_with_a_password_is_refused_everywhere():
    address = "http://ada:canary@127.0.0.1:9/"
    Path("tasks.json").write_text(json.dumps([{"goal": "Go", "start_url": address, "answer": "x"}]))
    with pytest.raises(SetupError, match="take the password out") as in_file:
        await Agent(policy="random").evaluate("tasks.json")
    with pytest.raises(SetupError, match="take the password out") as in_python:
        Site(address)
    assert leaks(str(in_file.value), str(in_python.value)) == []
