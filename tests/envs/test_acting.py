# ruff: noqa: E501 (pages are written inline)
import time

import pytest
from werkzeug import Response

CLICKABLE = {
    "listener": """<span id=t>Target</span><script>t.addEventListener("pointerdown", hit)</script>""",
    "pointer cursor": """<span style="cursor:pointer">Target</span>
        <script>document.addEventListener("click", hit)</script>""",
    "delegated by its list": """<ul id=t><li>Other<li>Target</ul>
        <script>t.onclick = (e) => e.target.textContent == "Target" && hit(e)</script>""",
    "closed root in a closed root": """<div id=t></div><script>
        const outer = t.attachShadow({mode: "closed"}); outer.innerHTML = "<p></p>";
        const inner = outer.firstChild.attachShadow({mode: "closed"}); inner.innerHTML = "<b>Target</b>";
        inner.firstChild.addEventListener("click", hit)</script>""",
    "declared closed root": """<div onpointerover="0"><template shadowrootmode="closed">
        <button onclick="hit(event)">Target</button></template></div>""",
    "declared closed root around content": """<div><template shadowrootmode="closed"><slot></slot>
        <button onclick="hit(event)">Target</button></template>Slotted</div>""",
    "closed root declared later": """<div id=t></div><script>
        setTimeout(() => t.setHTMLUnsafe(`<p><template shadowrootmode="closed">
        <button onclick="hit(event)">Target</button></template>Unslotted</p>`), 99)</script>""",
    "written frame": """<iframe id=t></iframe><script>t.contentDocument.open();
        t.contentDocument.write("<button onclick='parent.hit(event)'>Target</button>");
        t.contentDocument.close()</script>""",
    "scaled frame far down": """<div style="height:3000px"></div><iframe style="scale:.5"
        srcdoc="<p style='height:600px'></p><button onclick='parent.hit(event)'>Target</button>"></iframe>""",
    "under a sticky header": """<div style="position:fixed;inset:0 0 auto;height:200px;background:#ccc"></div>
        <div style="height:900px"></div><button onclick="hit(event)">Target</button>
        <div style="height:2000px"></div><script>scrollTo(0, 850)</script>""",
    "between tall bars": """<div style="position:fixed;inset:0 0 auto;height:420px"></div>
        <div style="position:fixed;inset:auto 0 0;height:120px"></div>
        <button style="margin:2000px 0" onclick="hit(event)">Target</button>""",
    "under a passing cover": """<button onclick="hit(event)">Target</button>
        <div id=t style="position:fixed;inset:0"></div><script>setTimeout(() => t.remove(), 2500)</script>""",
    "about to be enabled": """<button id=t disabled onclick="hit(event)">Target</button>
        <script>setTimeout(() => (t.disabled = false), 2500)</script>""",
    "taking double clicks only": """<p id=t>Target</p><script>t.ondblclick = hit</script>""",
    "delegated by a list's wrapper": """<div id=t><ul><li>Other<li>Target<li>Third</ul></div>
        <script>t.onclick = (e) => e.target.textContent == "Target" && hit(e)</script>""",
    "half covered": """<button style="width:200px" onclick="hit(event)">Target</button>
        <div style="position:absolute;left:70px;top:0;width:400px;height:99px"></div>""",
    "wrapped over two lines": """<p style="width:90px">aaaaaaaa <a href=# onclick="hit(event)">Tar<wbr>get</a>""",
    "in a modal dialog": """<dialog id=t><button onclick="hit(event)">Target</button></dialog>
        <script>t.showModal()</script>""",
    "moving on hover": """<style>div:hover { padding-top: 60px }</style>
        <div><button onclick="hit(event)">Target</button></div>""",
    "area of an image map": """<img usemap=#m width=99 height=99 src="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E">
        <map name=m><area href=# alt=Target shape=rect coords="60,60,90,90" onclick="hit(event)"></map>""",
}


@pytest.mark.parametrize("kind", CLICKABLE)
async def test_a_real_click_reaches_the_target(visit, kind):
    hit = """<script>function hit(event) { say(`Hit, trusted ${event.isTrusted}`) }</script>"""
    page = await visit(hit + CLICKABLE[kind])
    await page.on("click", "Target")
    assert "Hit, trusted true" in page.text


async def test_a_frame_from_another_site_is_acted_in(visit, elsewhere):
    inner = elsewhere.put("""<input aria-label=Code><a href="/done">On</a>
        <button onclick="setTimeout(() => top.postMessage($('input').value, '*'), 500)">Pay</button>""")
    page = await visit(f"""<iframe src="{inner.replace("127.0.0.1", "localhost")}"></iframe>
        <script>onmessage = (e) => say("Paid " + e.data)</script>""")
    await page.on("type", "Code", "A7")
    assert "Paid A7" in (await page.on("click", "Pay")).text
    assert "fine" in (await page.on("click", "On")).text


TYPED = {
    "text": ('<input value="old">', 'Zoë said "hi" 🙂', None),
    "cleared": ('<input value="old">', "", None),
    "lines": ("<textarea>old</textarea>", "one\ntwo", None),
    "email": ('<input type=email value="a@b.c">', "ada@example.com", None),
    "number": ("<input type=number value=3>", "-1.5", None),
    "date": ("<input type=date>", "2031-02-28", None),
    "time": ("<input type=time>", "18:05", None),
    "date and time": ("<input type=datetime-local>", "2031-02-28 18:05", "2031-02-28T18:05"),
    "month": ("<input type=month>", "2031-02", None),
    "colour": ("<input type=color>", "#12ab34", None),
    "range": ("<input type=range>", "73", None),
    "rich text": ("<div contenteditable><b>old</b><p>text</div>", "new words", None),
    "masked by keys": (
        """<input onkeydown="if (event.key.length == 1) { event.preventDefault();
           this.value += (this.value.length == 3 ? '-' : '') + event.key }">""",
        "5551234",
        "555-1234",
    ),
    "editable document": (
        """<iframe srcdoc="<body onload='document.designMode = `on`'>"></iframe>""",
        "new words",
        None,
    ),
    "scripted slider": (
        """<div role=slider tabindex=0 aria-valuenow=50 style="height:20px"
           onkeydown="this.ariaValueNow -= event.key == 'ArrowUp' ? -5 : 5"></div>""",
        "35",
        None,
    ),
    "code editor": (
        """<div onmousedown="event.preventDefault(); this.querySelector('textarea').focus()">
           <div style="height:0;overflow:hidden;position:relative"><textarea style="position:absolute"
           oninput="$('pre').textContent = this.value"></textarea></div><pre>old</pre></div>""",
        "let x",
        None,
    ),
}


@pytest.mark.parametrize("kind", TYPED)
async def test_typing_replaces_the_content(visit, kind):
    html, text, expected = TYPED[kind]
    page = await visit(html)
    seen = await page.do(f"type(1, {text!r})")
    assert seen.element(1).value == (expected or text)


async def test_a_code_is_spread_over_boxes_that_pass_the_focus_on(visit):
    box = '<input maxlength=1 oninput="this.nextElementSibling?.focus()">'
    page = await visit(box * 3)
    assert [e.value for e in (await page.do('type(1, "472")')).elements] == ["4", "7", "2"]


REFUSED = {
    "disabled": ("<button disabled>Go</button>", "click(1)", "is disabled"),
    "covered": (
        '<button>Go</button><div style="position:fixed;inset:0"><p>We use cookies</div>',
        "click(1)",
        'covered by "We use cookies"',
    ),
    "unknown reference": ("<button>Go</button>", "click(99)", "there is no [99]"),
    "outside the viewport": ("", "click((5000, 5))", "outside the viewport"),
    "read-only": ("<input readonly>", 'type(1, "a")', "read-only"),
    "no menu": ("<button>Go</button>", "right_click(1)", "no menu of its own"),
    "not a field": ("<button>Go</button>", 'type(1, "a")', "does not take text"),
    "too long": ("<input maxlength=3>", 'type(1, "abcdef")', "at most 3"),
    "not a number": ("<input type=number>", 'type(1, "many")', "takes a number"),
    "not a date": ("<input type=date>", 'type(1, "2031-02-30")', "YYYY-MM-DD"),
    "out of range": ("<input type=range>", 'type(1, "300")', "in its range"),
    "between a slider's steps": (
        """<div role=slider tabindex=0 aria-valuenow=0 style="height:20px"
           onkeydown="this.ariaValueNow -= event.key == 'ArrowUp' ? -5 : 5"></div>""",
        'type(1, "7")',
        "could not be moved to 7",
    ),
    "rejected": ("""<input oninput="this.value = ''">""", 'type(1, "abc")', "did not take"),
    "no such option": ("<select><option>Red</select>", 'select(1, "Teal")', "options: Red"),
    "disabled option": (
        "<select><option>A<option disabled>B</select>",
        'select(1, "B")',
        "disabled",
    ),
    "unknown key": ("", 'press("Shift+Banana")', "no key"),
    "nothing to scroll": ("", 'scroll("down")', "cannot be scrolled"),
    "nothing found": ("", 'find("unicorn")', "not on this page"),
    "no dialog": ("", "dialog(True)", "no dialog"),
    "no history": ("", "back()", "no earlier page"),
    "no such tab": ("", "switch_tab(-1)", "no tab"),
    "last tab": ("", "close_tab()", "only tab"),
    "file outside the folder": ("<input type=file>", 'upload(1, "../x")', "it has: "),
    "file chooser": ("<input type=file>", "click(1)", "use upload"),
    "mail link": ('<a href="mailto:ada@example.com">Write</a>', "click(1)", "only http"),
    "malformed address": ("", 'goto("http://[")', "only http"),
}


@pytest.mark.parametrize("kind", REFUSED)
async def test_an_action_that_cannot_be_done_says_why(visit, kind):
    html, action, reason = REFUSED[kind]
    page = await visit(html)
    assert reason in ((await page.attempt(action)).error or "")


LIST = """<ul></ul><button onclick="names.shift(); draw()">Drop first</button><script>
    const names = ["Ann", "Bob", "Cy"], likes = {};
    const row = (name) => `${name} <i>likes: ${likes[name] ?? 0}</i>`;
    const like = (name) => { likes[name] = (likes[name] ?? 0) + 1; say("Liked " + name); draw() };
    """
REBUILT = """const draw = () => $("ul").innerHTML = names.map((name) =>
    `<li>${row(name)} <button onclick="like('${name}')">Like</button>`).join(""); draw()</script>"""
RECYCLED = """$("ul").innerHTML = names.map((_, i) =>
    `<li><span></span> <button onclick="like(names[${i}])">Like</button>`).join("");
    const draw = () => [...$("ul").children].forEach((li, i) =>
      names[i] ? (li.firstChild.innerHTML = row(names[i])) : li.remove()); draw()</script>"""


@pytest.mark.parametrize("drawing", [REBUILT, RECYCLED], ids=["rebuilt", "recycled"])
async def test_a_reference_follows_its_meaning_not_its_node(visit, drawing):
    page = await visit(LIST + drawing)
    ann, bob = (page.element("Like", name).ref for name in ("Ann", "Bob"))
    await page.do(f"click({bob})")
    await page.on("click", "Drop first")
    assert "Bob likes: 2" in (await page.do(f"click({bob})")).text
    assert "no longer on the page" in (await page.attempt(f"click({ann})")).error


async def test_a_control_that_changed_since_it_was_seen_is_not_clicked(visit, server):
    page = await visit("""<button onclick="say('Clicked')">Save</button>""")
    await page.env._page.evaluate("$('button').textContent = 'Erase all'")
    assert "no longer" in (await page.attempt("click(1)")).error
    assert "Clicked" not in page.text


async def test_a_reference_from_an_earlier_page_is_an_error(visit, server):
    page = await visit(f'<a href="{server.put("<button>Buy</button>")}">Next</a>')
    await page.do("click(1)")
    assert (await page.attempt("click(1)")).error
    assert "Next" in (await page.do("back()")).text


async def test_script_only_suggestions_are_options(visit):
    page = await visit("""<input aria-label=City><div id=list style="position:absolute"></div><script>
        $("input").onkeyup = () => setTimeout(() => {
          list.innerHTML = "<div>Paris</div><div>Parma</div>";
          for (const item of list.children) item.onclick = () => say("Chose " + item.textContent);
        }, 700)</script>""")
    await page.on("type", "City", "Par")
    assert page.element("Parma").role == "option"
    assert "Chose Parma" in (await page.on("click", "Parma")).text


async def test_select_works_on_custom_dropdowns_and_multiple_lists(visit):
    page = await visit("""<div role=combobox aria-label=Size tabindex=0 onclick="list.hidden = false">S</div>
        <div id=list role=listbox hidden onclick="say('Size ' + event.target.textContent)">
        <div role=option>S</div><div role=option>XL</div></div>
        <select multiple aria-label=Days><option>Mon<option>Tue<option>Wed</select>""")
    assert "Size XL" in (await page.on("select", "Size", "XL")).text
    await page.on("select", "Days", "Mon")
    await page.on("select", "Days", "wed")
    assert page.element("Days").value == "Mon, Wed"


async def test_a_submit_that_the_browser_blocks_raises_an_alert(visit):
    page = await visit("<form><label>Email <input required></label><button>Join</button></form>")
    seen = await page.on("click", "Join")
    assert seen.alerts[0].startswith("Email: ")
    assert seen.alerts[0] in seen.text
    assert "invalid" in page.element("Email").states


@pytest.mark.parametrize("event", ["change", "blur", "focusout"])
@pytest.mark.parametrize(("kind", "text"), [("text", "abc"), ("date", "2031-02-28")])
async def test_a_field_is_left_after_typing(visit, event, kind, text):
    page = await visit(f"""<input type={kind}><script>$("input").addEventListener("{event}",
        (e) => setTimeout(() => say("Checked " + e.target.value), 300))</script>""")
    assert f"Checked {text}" in (await page.do(f"type(1, {text!r})")).text


ENTER = """onkeydown="if (event.key == 'Enter') say('Took ' + this.value)" """
UNDONE_BY_LEAVING = {
    "an editor that closes": f"""<input {ENTER} onblur="this.remove()"><script>$("input").focus()</script>""",
    "a field that forgets": f"""<input {ENTER} onblur="this.value = ''">""",
    "a field with a list": f"""<input {ENTER} oninput="t.hidden = false" onblur="this.remove()">
        <button id=t hidden>Teal</button>""",
    "a field in a frame": f"""<iframe id=t></iframe><script>
        t.contentDocument.body.innerHTML = `<input {ENTER}>`; t.contentWindow.say = say</script>""",
}


@pytest.mark.parametrize("kind", UNDONE_BY_LEAVING)
async def test_a_key_after_typing_reaches_the_field_with_its_text(visit, kind):
    page = await visit(UNDONE_BY_LEAVING[kind])
    await page.do('type(1, "tea")')
    assert "Took tea" in (await page.do('press("Enter")')).text


async def test_a_button_that_waits_for_a_field_to_be_left_can_be_clicked(visit):
    page = await visit("""<input onchange="t.disabled = false"><script>$("input").focus()</script>
        <button id=t disabled onclick="say('Saved')">Save</button>""")
    await page.do('type(1, "tea")')
    assert "Saved" in (await page.on("click", "Save")).text


async def test_a_right_click_opens_the_pages_own_menu(visit):
    page = await visit("""<p id=t>notes.txt</p><button id=menu hidden onclick="say('Renaming')">Rename</button>
        <script>t.oncontextmenu = (e) => { e.preventDefault(); menu.hidden = false }</script>""")
    await page.on("right_click", "notes.txt")
    assert "Renaming" in (await page.on("click", "Rename")).text


async def test_enter_submits_a_form(visit):
    page = await visit('<form action="/found"><input name=q aria-label=Search></form>')
    await page.on("type", "Search", "tea")
    assert (await page.do('press("enter")')).url.endswith("/found?q=tea")


async def test_buttons_that_appear_on_hovering_a_row_can_be_reached(visit):
    page = await visit("""<style>li button { visibility: hidden } li:hover button { visibility: visible }
        </style><ul><li>Old mail <button onclick="say('Archived')">Archive</button></ul>""")
    await page.on("hover", "Old mail")
    assert "Archived" in (await page.on("click", "Archive")).text


async def test_a_tooltip_under_the_resting_pointer_does_not_block_a_click(visit):
    page = await visit("""<style>p i { display: none; position: absolute; padding: 60px; left: 0; top: 0 }
        p:hover i { display: block }</style><p>Help<i>A tip</i></p>
        <button onclick="say('Sent')">Send</button>""")
    await page.on("hover", "Help")
    assert "covered" in page.element("Send").states
    assert "Sent" in (await page.on("click", "Send")).text


async def test_dragging_works_by_pointer_events_and_at_coordinates(visit):
    page = await visit("""<div id=list><p style="cursor:grab">One<p style="cursor:grab">Two</div>
        <canvas style="position:fixed;left:300px;top:300px"></canvas><script>
        let held; list.onpointerdown = (e) => { held = e.target; e.preventDefault() };
        list.onpointermove = (e) => held && e.target != held && e.target != list && e.target.after(held);
        onpointerup = () => (held = null);
        let from; $("canvas").onmousedown = (e) => (from = e.offsetX);
        $("canvas").onmouseup = (e) => say(`Line ${from} to ${e.offsetX}`)</script>""")
    await page.on("drag", "One", page.element("Two").ref)
    assert [e.name for e in page.seen.elements][:2] == ["Two", "One"]
    assert "Line 10 to 90" in (await page.do("drag((310, 310), (390, 350))")).text


async def test_find_searches_a_virtual_list(visit):
    page = await visit("""<div id=pane style="height:300px;overflow:auto"><div style="height:3000px">
        <div id=rows style="position:relative"></div></div></div><script>
        (pane.onscroll = () => { const first = Math.floor(pane.scrollTop / 30);
          rows.style.top = first * 30 + "px";
          rows.innerHTML = Array.from({length: 10}, (_, i) =>
            `<div style="height:30px">Row ${first + i}.</div>`).join("") })()</script>""")
    assert "scrollable (more below)" in page.text
    assert "Row 57." in (await page.do('find("Row 57.")')).text


async def test_find_reads_on_in_a_feed(visit):
    page = await visit("""<div id=feed></div><hr><script>let n = 0;
        new IntersectionObserver(([seen]) => seen.isIntersecting && setTimeout(() =>
          (feed.innerHTML += `<p style="height:900px">Part ${++n}.`), 300)).observe($("hr"))</script>""")
    for part in ("Part 4.", "Part 9."):
        assert part in (await page.do(f'find("{part}")')).text


async def test_find_reaches_a_link_and_text_that_is_on_its_way(visit):
    page = await visit("""<a href="/x">Terms</a><script>setTimeout(say, 2800, "Ready")</script>""")
    await page.do('find("Terms")')
    assert "Ready" in (await page.do('find("Ready")')).text


async def test_the_days_of_a_calendar_with_one_handler_are_separate(visit):
    page = await visit("""<div onclick="say('Day ' + event.target.textContent)">
        <table><tr><td>7<td>8<td>9<tr><td>14<td>15<td>16</table></div>""")
    assert "Day 16" in (await page.on("click", "16")).text


async def test_a_file_is_dropped_where_no_chooser_opens(visit):
    page = await visit("""<p ondragover="event.preventDefault()" ondrop="event.preventDefault();
        event.dataTransfer.files[0].text().then(say)">Drop here</p>""")
    assert "hello" in (await page.on("upload", "Drop here", "note.txt")).text


async def test_a_copy_button_works(visit):
    page = await visit("""<button onclick="navigator.clipboard.writeText('a')
        .then(() => say('Copied'))">Copy</button>""")
    assert "Copied" in (await page.on("click", "Copy")).text


async def test_scrolling_loads_more_of_an_endless_list(visit):
    page = await visit("""<div style="height:1000px"></div><p id=end>End</p><script>
        new IntersectionObserver(async ([seen]) => seen.isIntersecting &&
          end.append(await (await fetch("/more")).text())).observe(end)</script>""")
    assert "Endfine" in (await page.do('scroll("down")')).text


async def test_a_dialog_holds_the_page_until_it_is_answered(visit):
    page = await visit("""<button onclick="say('Hello ' + prompt('Who?'))">Ask</button>""")
    assert (await page.on("click", "Ask")).dialog == "Who?"
    assert "dialog is open" in (await page.attempt("click(1)")).error
    assert await page.env.screenshot()
    seen = await page.do('dialog(True, "Ada")')
    assert seen.dialog is None
    assert "Hello Ada" in seen.text


async def test_dialogs_on_loading_and_leaving_are_shown(visit):
    page = await visit("""<a href="/away">Leave</a><script>alert("Welcome");
        onbeforeunload = (event) => event.preventDefault()</script>""")
    assert page.seen.dialog == "Welcome"
    await page.do("dialog(True)")
    assert (await page.on("click", "Leave")).dialog == "Leave this page?"
    assert "Leave" in (await page.do("dialog(False)")).text
    assert "Fresh" in (await visit("Fresh")).text


async def test_tabs_open_switch_and_close(visit, server):
    other = server.put("<script>document.title = 'Other'</script>Second")
    page = await visit(f'<a href="{other}" target=_blank>Open</a>')
    seen = await page.on("click", "Open")
    assert [(tab.title, tab.active) for tab in seen.tabs] == [("Test page", False), ("Other", True)]
    assert "Open" in (await page.do("switch_tab(0)")).text
    assert len((await page.do(f"new_tab({other!r})")).tabs) == 3
    assert "Open" in (await page.do("close_tab()")).text
    assert len((await page.env.reset()).tabs) == 1


async def test_files_are_uploaded_and_downloaded(visit, server, folder):
    headers = {"Content-Disposition": 'attachment; filename="../note.txt"'}
    page = await visit(f"""<a href="{server.put("figures", headers=headers)}">Report</a>
        <label>Attach<input type=file hidden onchange="this.files[0].text().then(say)"></label>""")
    assert "hello" in (await page.on("upload", "Attach", "note.txt")).text
    saved = (await page.on("click", "Report")).changes.splitlines()[0].removeprefix("Downloaded ")
    assert (folder / saved).read_text() == "figures"
    assert (folder / "note.txt").read_text() == "hello"


@pytest.mark.parametrize("target", ["_self", "_blank"])
async def test_an_endless_download_is_cut_off(visit, server, folder, monkeypatch, target):
    def endless():
        while True:
            time.sleep(0.01)
            yield b"x" * 50_000

    monkeypatch.setattr("envs.downloads.LARGEST_DOWNLOAD", 100_000)
    headers = {"Content-Disposition": "attachment; filename=big.bin"}
    address = server.put(lambda _: Response(endless(), headers=headers))
    page = await visit(f'<a href="{address}" target={target}>Report</a>')
    assert "at most 100,000 bytes" in (await page.attempt("click(1)")).error
    assert not (folder / "big.bin").exists()


@pytest.mark.parametrize("opening", ["target=_blank", 'onclick="window.open(href); return false"'])
async def test_a_tab_opened_for_a_download_is_closed(visit, server, opening):
    address = server.put("figures", headers={"Content-Disposition": "attachment"})
    page = await visit(f'<a href="{address}" {opening}>Report</a>')
    seen = await page.on("click", "Report")
    assert (seen.changes[:10], len(seen.tabs)) == ("Downloaded", 1)


async def test_a_download_from_a_slow_server_is_waited_for(visit):
    page = await visit('<a href="/x?delay=.3" download=slow.txt>Report</a>')
    assert "Downloaded slow.txt" in (await page.on("click", "Report")).changes


async def test_reset_forgets_cookies_and_storage(visit_on_each_clock):
    page = await visit_on_each_clock("""<script>
        say(`Had [${document.cookie}${localStorage.a ?? ""}${sessionStorage.a ?? ""}]`);
        document.cookie = "a=1"; localStorage.a = sessionStorage.a = 1</script>""")
    assert "Had []" in (await page.env.reset()).text
