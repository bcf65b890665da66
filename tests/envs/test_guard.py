# ruff: noqa: E501 (pages are written inline)
import asyncio
import io
import json
import shlex
import time
from urllib.parse import urlsplit

import pytest
from PIL import Image
from websockets.asyncio.server import serve
from werkzeug import Response

from envs import Site, Write, open_page, parse_action

FORM = '<form method=post action="/order?id=1"><input aria-label=Item><button>Buy</button></form>'


async def test_a_refused_form_is_not_sent_and_stays_usable(visit_live, server, approver):
    page = await visit_live(FORM)
    await page.on("type", "Item", "tea")
    seen = await page.attempt("click(2)")
    assert seen.writes == (Write("POST", f"{server.url}order", "Buy"),) == tuple(approver.asked)
    assert "not approved" in seen.error
    assert (server.writes, page.element("Item").value) == ([], "tea")
    approver.answer = True
    assert (await page.do("click(2)")).writes[0].sent
    assert (server.writes, page.text) == (["POST /order"], "fine")


@pytest.mark.parametrize(
    "html", [FORM, """<a></a><input><button onclick="fetch('/order', {method: 'POST'})
        .then(() => setTimeout(say, 50, 'fine'))">Buy</button>"""], ids=["form", "script"]
)  # fmt: skip
async def test_a_person_may_take_longer_than_a_page_may_hang(visit_live, approver, html):
    page = await visit_live(html)
    approver.answer = lambda: asyncio.sleep(3.3, True)
    assert "fine" in (await page.on("click", "Buy")).text


async def test_a_sandbox_lists_writes_without_asking(visit):
    page = await visit(FORM)
    assert [(w.control, w.sent) for w in (await page.on("click", "Buy")).writes] == [("Buy", True)]


POST = "fetch(location.origin + '/w', {method: 'POST'})"
WRITES = {
    "fetch": POST,
    "old-style request": "const x = new XMLHttpRequest(); x.open('DELETE', '/w'); x.send()",
    "beacon": "navigator.sendBeacon('/w')",
    "after a timer": f"setTimeout(() => {POST}, 200)",
    "form in a popup": "const f = document.forms[0]; f.target = '_blank'; f.submit()",
    "form in a frame": "const f = document.forms[0]; f.target = 'inner'; f.submit()",
    "worker": "new Worker('/worker.js').postMessage(1)",
    "service worker": "fetch('/through-worker')",
    "destructive address": "location = '/items/3/delete'",
    "redirect to one": "location = '/hop'",
}


@pytest.mark.parametrize("kind", WRITES)
async def test_every_kind_of_write_is_asked_about(visit_live, server, approver, kind):
    script = {"mimetype": "text/javascript"}
    server.put(f"onmessage = () => {POST}.catch(() => postMessage(0))", "worker.js", **script)
    server.put(
        f"""onactivate = () => clients.claim();
        onfetch = (e) => e.request.url.endsWith("-worker") && e.respondWith({POST})""",
        "service.js",
        **script,
    )
    server.put("", "hop", status=302, headers={"Location": "/logout"})
    page = await visit_live(f"""<form method=post action=/w></form><iframe name=inner></iframe>
        <button onclick="{WRITES[kind]}">Go</button>""")
    if kind == "service worker":
        await page.env._page.evaluate("""navigator.serviceWorker.register("/service.js");
            new Promise((done) => (navigator.serviceWorker.oncontrollerchange = () => done()))""")
    seen = await page.attempt("click(1)")
    assert [write.control for write in approver.asked] == ["Go"]
    assert "not approved" in seen.error
    assert server.writes == []
    assert not {"GET /logout", "GET /items/3/delete"} & set(server.requests)
    assert len(seen.tabs) == 1


async def test_a_link_is_held_for_its_words_and_an_article_is_not(visit_live, server, approver):
    page = await visit_live("""<a href="/x?id=3">Delete draft</a>
        <a href="/how-to-delete-a-file">How to delete a file</a>""")
    assert (await page.attempt("click(1)")).error
    assert "GET /x" not in server.requests
    await page.do("click(2)")
    assert len(approver.asked) == 1


async def test_writes_that_no_action_caused_are_blocked_unasked(visit_live, server, approver):
    approver.answer = True
    page = await visit_live(f"""<button onclick="setTimeout(say, 400, 'Done')">Go</button>
        <script>navigator.sendBeacon("/w"); setInterval(() => armed && {POST}, 100); setInterval(() => {{
          const x = new XMLHttpRequest(); x.open("POST", "/w"); armed && x.send() }}, 100);
        let armed = false; onclick = () => (armed = true)</script>""")
    await page.on("click", "Go")
    await page.env.reset()
    assert (server.writes, approver.asked) == ([], [])


async def test_a_start_page_that_reads_by_post_is_asked_about(
    visit_live, server, elsewhere, approver
):
    page = await visit_live(f"""<script>fetch("{elsewhere.url}statistics", {{method: "POST"}});
        {POST}.then((reply) => reply.text()).then(say)</script>""")
    assert approver.asked == [Write("POST", f"{server.url}w", "The start page")]
    assert "not approved" in page.seen.error
    assert server.writes == []
    approver.answer = True
    assert (await page.env.reset()).text == "fine"
    assert elsewhere.requests == []


async def test_an_asset_is_no_way_to_sign_out(visit_live, server):
    await visit_live("""<img src="/logout"><img src="/account/delete?x=.png"><script src=/signout></script>
        <link rel=stylesheet href="/remove/3"><video src="/unsubscribe"></video>
        <img src="/icons/delete.png"><script src="/ConfirmDialog.tsx"></script>""")
    asked_for = {each for each in server.requests if "/page" not in each} - {"GET /favicon.ico"}
    assert asked_for == {"GET /icons/delete.png", "GET /ConfirmDialog.tsx"}


@pytest.mark.parametrize(("answer", "questions"), [(True, 1), ("only reads", 2)])
async def test_a_request_that_only_reads_approves_nothing_after_it(
    visit_live, approver, answer, questions
):
    page = await visit_live(
        f"""<button onclick="{POST}.then(() => location = '/delete/7')">Go</button>"""
    )
    approver.answer = answer
    await page.do("click(1)")
    assert [write.method for write in approver.asked] == ["POST", "GET"][:questions]


async def test_pages_are_not_loaded_ahead_of_the_guard(visit_live, server, elsewhere):
    rules = {"prerender": [{"urls": ["/logout"]}], "prefetch": [{"urls": [elsewhere.url]}]}
    page = await visit_live(f"""<script type=speculationrules>{json.dumps(rules)}</script>
        <a href="{elsewhere.url}">Go</a><script>setTimeout(() => 0, 400)</script>""")
    assert "--allow-domain" in (await page.attempt("click(1)")).error
    assert "GET /logout" not in server.requests
    assert elsewhere.requests == []


async def test_socket_messages_are_writes_from_pages_and_workers(visit_live, server, approver):
    received = []

    async def echo(socket):
        async for message in socket:
            received.append(message)
            await socket.send(f"Got {message}")

    async with serve(echo, "127.0.0.1", 0) as sockets:
        address = f"ws://127.0.0.1:{sockets.sockets[0].getsockname()[1]}/"
        eager = f"const s = new WebSocket('{address}'); s.onopen = () => s.send('unasked');"
        worker = server.put(eager, mimetype="text/javascript")
        page = await visit_live(f"""<button onclick="s.send('order')">Go</button><script>{eager}
            s.onmessage = (event) => say(event.data); new Worker("{worker}"); new SharedWorker("{worker}");
            new Worker(URL.createObjectURL(new Blob(["{eager}"])));
            (function opening() {{ s.readyState || setTimeout(opening, 50) }})(); setTimeout(() => 0, 400)</script>""")
        assert (await page.attempt("click(1)")).writes == (Write("WEBSOCKET", address, "Go"),)
        approver.answer = True
        began = time.monotonic()
        await page.do("click(1)")
        if "Got order" not in page.text:  # a reply is awaited only briefly
            assert time.monotonic() - began > 0.25
            await page.do("wait()")
        assert "Got order" in page.text
    assert received == ["order"]


WAYS_OUT = {
    "link": '<a href="{away}">Go</a>',
    "redirects": '<a href="{hops}">Go</a>',
    "popup": """<button onclick="window.open('{away}')">Go</button>""",
    "popup by redirects": '<a href="{hops}" target=_blank rel=noopener>Go</a>',
    "blank popup": """<button onclick="window.open().location = '{away}'">Go</button>""",
    "script": """<button onclick="setTimeout(() => (location = '{away}'), 50)">Go</button>""",
    "frame": """<iframe srcdoc="<a href='{away}' target=_top>Go</a>"></iframe>""",
}


@pytest.mark.parametrize("kind", WAYS_OUT)
async def test_navigation_stays_on_the_site(visit_live, server, elsewhere, kind):
    hops = server.redirect(server.redirect(elsewhere.url))
    page = await visit_live(WAYS_OUT[kind].format(away=elsewhere.url, hops=hops))
    start = page.seen.url
    seen = await page.attempt("click(1)")
    assert "--allow-domain" in seen.error
    assert [tab.url for tab in seen.tabs] == [start]
    assert elsewhere.requests == []


async def test_a_service_worker_cannot_lead_off_the_site(visit_live, server, elsewhere):
    leave = f"""onactivate = () => clients.claim(); onfetch = (e) =>
        e.request.url.endsWith("out") && e.respondWith(Response.redirect("{elsewhere.url}"))"""
    server.put(leave, "leaving.js", mimetype="text/javascript")
    page = await visit_live('<a href="/out">Go</a>')
    await page.env._page.evaluate("""navigator.serviceWorker.register("/leaving.js");
        new Promise((done) => (navigator.serviceWorker.oncontrollerchange = () => done()))""")
    assert "--allow-domain" in (await page.attempt("click(1)")).error
    assert elsewhere.requests == []


async def test_local_schemes_are_refused(visit_live, folder):
    page = await visit_live("Start")
    note = (folder / "note.txt").as_uri()
    for url in (
        note,
        f"view-source:{note}",
        "data:text/html,x",
        "javascript:say(1)",
        "about:blank",
    ):
        for verb in ("goto", "new_tab"):
            assert "only http" in (await page.attempt(f"{verb}({url!r})")).error
    assert page.text == "Start"


async def test_a_site_can_name_others_which_open_in_tabs(visit_live, server, elsewhere):
    site = Site(server.put("First"))
    site.other_urls = [elsewhere.put("Second")]
    env = (await visit_live("")).env
    assert [tab.active for tab in (await env.switch(site)).tabs] == [True, False]
    assert (await env.step(parse_action(f"goto({site.other_urls[0]!r})"))).text == "Second"


async def test_a_secret_is_typed_but_never_seen(visit_live, server):
    server.put(lambda request: Response(f"You sent {request.args['pin']}"), "echo")
    page = await visit_live("""<form action=/echo><input name=pin aria-label=PIN style="position:fixed;
        left:0;top:0" oninput="document.title = this.value; say(`${this.value.length} typed`)">
        <button onclick="confirm(pin.value)" style="margin-top:50px">Send</button></form>""")
    history = [await page.on("type", "PIN", "{{PIN}}")]
    assert "12 typed" in page.text
    picture = Image.open(io.BytesIO(await page.env.screenshot(marked=False)))
    assert picture.crop((2, 2, 100, 18)).getcolors() == [(98 * 16, (0, 0, 0))]
    history += [await page.on("click", "Send"), await page.do("dialog(True)")]
    assert page.text == "You sent {{PIN}}"
    assert page.seen.url.endswith("pin={{PIN}}")
    assert "s3cret" not in repr(history)


@pytest.mark.parametrize("frame", ["", "<iframe></iframe>"])
async def test_a_secret_is_not_seen_in_parts(visit_live, frame):
    box = '<input maxlength=1 oninput="this.nextElementSibling?.focus()">'
    page = await visit_live(f"""<input maxlength=6><div>{box * 12}</div>
        <p>It is <mark>s3c</mark>ret <b>pin&amp;1</b>.</p>{frame}""")
    assert "It is {{PIN}}." in page.text
    history = [await page.attempt(f'type({ref}, "{{{{PIN}}}}")') for ref in (1, 2)]
    assert "s3c" not in repr(history)
    assert {element.value for element in page.seen.elements} == {"••••"}
    assert (await page.do('type(1, "plain")')).element(1).value == "plain"


async def test_a_field_that_filters_keys_takes_a_password_beside_a_frame(visit_live):
    digits = "return event.which >= 48 && event.which <= 57"
    page = await visit_live(f"""<input type=password onkeydown="{digits}" onkeypress="{digits}"
        onkeyup="say(this.value.length + ' digits')"><iframe></iframe>""")
    assert "7 digits" in (await page.do('type(1, "9081726")')).text


async def test_a_password_stays_hidden_when_the_page_shows_it(visit_live):
    page = await visit_live("""<input type=password aria-label=Password><button
        onclick="$('input').type = 'text'; say('It is ' + $('input').value)">Show</button>""")
    await page.on("type", "Password", "correct horse")
    assert "horse" not in repr(await page.on("click", "Show"))


async def test_basic_credentials_go_to_the_start_site_only_and_not_into_a_har(
    server, elsewhere, tmp_path
):
    offered = []

    def guarded(request):
        offered.append((request.host_url, request.authorization and request.authorization.password))
        if request.authorization:
            return Response("Inside", headers={"Set-Cookie": "session=cookie-value"})
        return Response("Who?", 401, {"WWW-Authenticate": 'Basic realm="x"'})

    async with open_page(
        server.put(guarded),
        http_credentials=("ada", "open sesame"),
        allow_domains=[elsewhere.url],
        record_traffic=True,
    ) as env:
        assert (await env.observe()).text == "Inside"
        await env.step(parse_action(f"goto({elsewhere.put(guarded)!r})"))
        await env.save_har(tmp_path / "traffic.har")
    assert {url for url, password in offered if password} == {server.url}
    assert (elsewhere.url, None) in offered
    har = (tmp_path / "traffic.har").read_text()
    assert json.loads(har)["log"]["entries"][0]["response"]["status"] == 200
    assert "cookie-value" not in har
    assert "authorization" not in har


async def test_a_field_named_like_a_command_is_not_one(visit_live, approver):
    page = await visit_live("""<input aria-label="Confirm email" oninput="fetch('/check')">""")
    await page.on("click", "Confirm email")
    await page.on("type", "Confirm email", "a")
    assert approver.asked == []


async def test_a_public_page_opens_no_socket_to_this_machine(chromium, server, tmp_path):
    """Sockets pass no interception, so this rests on Chromium, told that our server is public."""
    public = f"--ip-address-space-overrides={urlsplit(server.url).netloc}=public"
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\nexec {shlex.quote(chromium)} {public} "$@"')
    browser.chmod(0o700)
    async with serve(lambda socket: socket.wait_closed(), "127.0.0.1", 0) as sockets:
        port = sockets.sockets[0].getsockname()[1]
        page = server.put(f"""<script>const s = new WebSocket("ws://127.0.0.1:{port}/");
            s.onopen = s.onerror = (event) => say(event.type)</script>""")
        async with open_page(page, browser=str(browser)) as env:
            seen = await env.observe()
            assert (seen.text or (await env.step(parse_action("wait()"))).text) == "error"
