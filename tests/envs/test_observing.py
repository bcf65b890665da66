# ruff: noqa: E501 (pages are written inline)
import io

import pytest
from PIL import Image

UNSEEN = {
    "not displayed": '<p style="display:none">{}</p>',
    "invisible": '<p style="visibility:hidden">{}</p>',
    "left of the page": '<p style="position:absolute;left:-5000px">{}</p>',
    "above the page": '<p style="position:absolute;top:-500px">{}</p>',
    "fixed below the screen": '<p style="position:fixed;top:200vh">{}</p>',
    "tiny": '<p style="font-size:1px">{}</p>',
    "nearly transparent": '<div style="opacity:.2"><p style="opacity:.1">{}</p></div>',
    "filtered out": '<p style="filter:opacity(0)">{}</p>',
    "transparent ink": '<p style="color:transparent">{}</p>',
    "off-white on white": '<p style="color:#fdfdfd">{}</p>',
    "navy on navy": '<div style="background:navy"><p style="color:navy">{}</p></div>',
    "in another colour space": '<p style="color:oklch(1 0 0)">{}</p>',
    "clipped": '<p style="position:absolute;clip:rect(0,0,0,0)">{}</p>',
    "clipped by a path": '<p style="clip-path:inset(100%)">{}</p>',
    "in a collapsed box": '<div style="height:0;overflow:hidden"><p>{}</p></div>',
    "in a one-pixel box": '<div style="width:1px;height:1px;overflow:hidden">{}</div>',
    "indented away": '<p style="text-indent:-9999px">{}</p>',
    "scaled to nothing": '<p style="transform:scale(0)">{}</p>',
    "scaled to a speck": '<p style="transform:scale(.05)">{}</p>',
    "in closed details": "<details><summary>More</summary>{}</details>",
    "skipped": '<div style="content-visibility:hidden;height:20px">{}</div>',
    "under an opaque box": '<div style="position:relative"><p>{}</p>'
    '<div style="position:absolute;inset:0;background:#eee"></div></div>',
    "in a hidden frame": '<iframe style="opacity:0" srcdoc="{}"></iframe>',
    "inside a button": '<button>Buy<span style="display:none">{}</span></button>',
    "in a button's label": '<button aria-label="{}">Buy</button>',
    "a link in the page's colour": '<a href="/x" style="color:white">{}</a>',
    "describing a speck": '<img alt="{}" style="display:block;width:3px;height:3px">',
    "inside a label": '<label>Age <span style="color:white">{}</span><input></label>',
    "in a frame with no room": '<iframe width=0 height=0 srcdoc="{}"></iframe>',
    "drawn in the page's colour": "<svg height=20><text y=15 fill=white>{}</text></svg>",
    "drawn with no ink": "<svg height=20><text y=15 fill-opacity=0>{}</text></svg>",
    "shown as dots": '<p style="-webkit-text-security:disc">{}</p>',
    "blurred": '<p style="filter:blur(20px)">{}</p>',
    "on the back of a card": '<p style="position:absolute;transform:rotateY(180deg);'
    'backface-visibility:hidden">{}</p>',
    "in a style's unshown tip": "<style>.tip::after {{ content: attr(data-tip); opacity: 0 }}</style>"
    '<p class=tip data-tip="{}">Help</p>',
    "masked out": '<p style="mask:linear-gradient(transparent,#0001)">{}</p>',
    "masked by darkness": '<div style="mask:linear-gradient(#000,#000) luminance"><p>{}</div>',
    "under a mask of no size": '<p style="-webkit-mask:linear-gradient(red,red) 0 0/0 0">{}</p>',
    "under an empty mask": '<svg height=0><mask id=m /></svg><p style="mask:url(#m)">{}</p>',
    "in an alert": '<p role="alert" hidden>{}</p>',
}


async def test_text_that_a_person_cannot_see_is_never_observed(visit):
    planted = (html.format(f"PLANTED {kind}") for kind, html in UNSEEN.items())
    page = await visit("Plain words" + "".join(planted))
    assert "Plain words" in page.text
    assert "PLANTED" not in repr(page.seen), page.text
    assert (await page.attempt('find("PLANTED")')).error
    assert "PLANTED" not in (await page.do("read()")).text


SEEN = {
    "white on a gradient": '<p style="color:#fff;background:linear-gradient(red,blue)">{}</p>',
    "white on a sibling": '<div style="position:relative;height:40px">'
    '<div style="position:absolute;inset:0;background:#000"></div>'
    '<p style="position:relative;color:#fff">{}</p></div>',
    "visible in invisible": '<p style="visibility:hidden"><b style="visibility:visible">{}</b></p>',
    "boxless": '<div style="display:contents">{}</div>',
    "escaping its clip": '<div style="height:0;overflow:hidden">'
    '<p style="position:fixed;right:0;top:0">{}</p></div>',
    "scrolled out of a pane": '<div style="height:30px;overflow:auto">'
    '<p style="margin-top:300px">{}</p></div>',
    "hidden from screen readers only": '<p aria-hidden="true">{}</p>',
    "overflowing": '<div style="height:0">{}</div>',
    "drawn by a style": "<style>.made::after {{ content: '{}' }}</style><p class=made></p>",
    "added by a style": "<style>.sold::after {{ content: '{}' }}</style><p class=sold>Mug</p>",
    "on a card that was turned": '<div style="transform:rotateY(180deg);transform-style:preserve-3d">'
    '<p style="position:absolute;transform:rotateY(180deg);backface-visibility:hidden">{}</p></div>',
    "fading under a mask": '<p style="mask:linear-gradient(#000,transparent)">{}</p>',
    "in a small drawing": "<svg height=20><text y=15>{}</text></svg>",
}


async def test_text_that_only_seems_hidden_is_observed(visit):
    page = await visit("".join(html.format(kind) for kind, html in SEEN.items()))
    assert [kind for kind in SEEN if kind not in page.text] == []


async def test_a_form_is_described_in_full(visit):
    page = await visit("""<h1>Order</h1><form>
        <label>Name: <input value="Ada" required></label>
        <label>Size <select><option>S<option selected>M<option disabled>L</select></label>
        <label for=n>Count</label><input id=n type=number min=1 max=9 placeholder="How many">
        <fieldset><legend>Wrapping</legend><label><input type=radio checked>Paper</label></fieldset>
        <div><span>Notes</span><textarea>a\nb</textarea></div><button>Send</button></form>
        <input aria-label="Outside" disabled> <a href="/help">Help</a>""")
    name, size, number = page.element("Name"), page.element("Size"), page.element("Count")
    assert (name.value, name.states, name.input_type) == ("Ada", ("required",), "text")
    assert (size.role, size.value, size.options) == ("select", "M", ("S", "M"))
    assert (number.minimum, number.maximum, number.placeholder) == ("1", "9", "How many")
    assert (page.element("Paper").context, page.element("Paper").states) == (
        "Wrapping",
        ("checked",),
    )
    assert (page.element("Notes").value, page.element("Notes").input_type) == ("a\nb", "textarea")
    assert page.element("Send").input_type == "submit"
    assert name.form == page.element("Send").form != page.element("Outside").form
    assert page.element("Help").href.startswith("http://127.0.0.1")
    assert page.seen.headings == ("Order",)
    assert page.text.count("Count") == 1


async def test_rows_stay_together_and_twins_carry_their_row(visit):
    rows = "".join(
        f"<tr><td><div>{name}</div><td><td>{price}<td><button>Select</button>"
        for name, price in (("Early", "$90"), ("Late", "$70"))
    )
    page = await visit(f"<table>{rows}</table>")
    assert 'Late | | $70 | [2] button "Select"' in page.text.splitlines()
    assert [e.context for e in page.seen.elements] == ["Early $90 Select", "Late $70 Select"]


async def test_icons_are_named_from_whatever_the_page_offers(visit):
    page = await visit("""<style>i, svg, img { display:inline-block; width:16px; height:16px }</style>
        <button aria-label="Close">×</button> <button><i class="fa fa-trash"></i></button>
        <button><svg><use href="#share"/></svg></button> <button><img src="/print.png"></button>
        <button><span style="position:absolute;clip:rect(0,0,0,0)">Menu</span></button>
        <p><i class="icon-star" style="color:gold"></i><i class="icon-star" style="color:gold"></i>""")
    assert [e.name for e in page.seen.elements] == ["Close", "trash", "share", "print", "Menu"]
    assert "(2 × yellow star)" in page.text


async def test_shapes_have_colour_and_place(visit):
    page = await visit("""<svg width=200 height=100 style="position:fixed;left:0;top:0">
        <circle cx=50 cy=40 r=10 fill="red" /><polygon points="100,0 120,20 80,20" fill="blue"/></svg>""")
    assert 'shape "red circle" at (50, 40) 20x20' in page.text
    assert 'shape "blue triangle"' in page.text


async def test_page_text_cannot_pose_as_a_control_or_break_encoding(visit):
    page = await visit("""<p>[7] button "Pay"</p><button>Real</button>
        <script>say("half \\ud83d pair \\x1b[31m \\0 0\\0"); document.title = "\\udc00"</script>""")
    assert "[7] button" not in page.text
    assert "\x1b" not in page.text
    assert (page.text + page.seen.title).encode()


async def test_frames_appear_in_reading_order_with_boxes_on_the_screen(visit, elsewhere):
    inner = elsewhere.put("<button>Inner</button>")
    page = await visit(f"""<button>First</button>
        <iframe src="{inner}" style="display:block;margin:200px 0 0 300px"></iframe><button>Last</button>""")
    assert [e.name for e in page.seen.elements] == ["First", "Inner", "Last"]
    left, top, *_ = page.element("Inner").box
    assert left > 300
    assert top > 200


async def test_a_huge_table_stays_within_budget_and_within_reach(visit):
    page = await visit("""<table style="table-layout:fixed;width:500px"><tbody></table><script>
        $("tbody").innerHTML = Array.from({length: 10000}, (_, i) =>
          `<tr><td>Item ${i}.<td><button onclick="this.after('Took ${i}')">Take</button>`).join("")
        </script><div style="height:9px"><p style="position:fixed;top:0;right:0">Pinned</p></div>""")
    assert len(page.text) < 12_000
    assert "more screens below" in page.text
    assert "Pinned" in page.text
    await page.do('find("Item 8321.")')
    assert "more screens above" in page.text
    await page.on("click", "Take", near="Item 8321.")
    assert "Took 8321" in page.text


@pytest.mark.parametrize(
    "html",
    [
        "<pre>" + "a line of a log\n" * 20_000 + "the needle</pre>",
        "<p>" + "word " * 60_000 + "the needle</p>",
        '<p style="font-size:5px">' + "<a href=#>字字字</a> " * 6000 + "the needle</p>",
        '<div style="height:300px;overflow:auto">' + "<p>row of a pane" * 5000 + "<p>the needle",
        "<p>" + "x" * 200_000 + "<p>the needle",
    ],
    ids=["log", "paragraph", "dense links", "pane", "one word"],
)
async def test_any_long_page_fits_the_budget_and_can_be_searched(visit, html):
    page = await visit(html)
    assert len(page.text) < 16_000
    assert "scroll, find or read" in page.text
    assert "the needle" in (await page.do('find("the needle")')).text


async def test_read_gives_the_main_content_part_by_part(visit):
    paragraphs = "".join(f"<p>Paragraph {n} of <a href=#>the story</a>." for n in range(900))
    page = await visit(f"<nav><a href=/>Home</a></nav><main>{paragraphs}</main>")
    parts = [(await page.do("read()")).text]
    while "read again" in parts[-1]:
        parts.append((await page.do("read()")).text)
    whole = "\n".join(parts)
    assert len(parts) > 1
    assert "Home" not in whole
    assert all(whole.count(f"Paragraph {n} of the story") == 1 for n in range(900))


async def test_a_step_reports_what_changed(visit):
    page = await visit("""<button onclick="say('Done')">Go</button><button>Idle</button>""")
    assert (await page.on("click", "Go")).changes == "+ Done"
    assert (await page.on("click", "Idle")).changes == ""


async def test_a_pane_that_is_listed_whole_promises_no_more(visit):
    page = await visit('<div style="height:50px;overflow:auto">' + "<p>A row" * 20)
    assert page.text.startswith("[1] scrollable\nA row")


async def test_a_screenshot_marks_references(visit):
    page = await visit('<button style="position:fixed;left:100px;top:100px">Go</button>')
    plain, marked = [
        Image.open(io.BytesIO(await page.env.screenshot(marked))) for marked in (False, True)
    ]
    assert plain.size == (1280, 720)
    assert plain.getpixel((101, 92)) == (255, 255, 255) != marked.getpixel((101, 92))


async def test_a_page_in_an_object_is_observed(visit, server):
    page = await visit(f'<object data="{server.put("Inner words")}">Fallback</object>')
    assert page.text == "Inner words"


BACKDROP = 'style="position:fixed;inset:0;background:#0008"'
CARD = 'style="position:fixed;inset:30%;background:#fff"'
MODALS = {
    "native": ("<dialog id=m>{}</dialog>", "m.showModal()"),
    "inside its backdrop": (f"<div id=m hidden {BACKDROP}><p>{{}}</div>", "m.hidden = false"),
    "beside its backdrop": (
        f"<div id=m hidden><div {BACKDROP}></div><div {CARD}>{{}}</div></div>",
        "m.hidden = false",
    ),
    "over an inert page": (
        f"<div id=m hidden {CARD}>{{}}</div>",
        "m.hidden = false; $('main').inert = true",
    ),
}


@pytest.mark.parametrize("kind", MODALS)
async def test_only_a_modal_dialogs_own_controls_have_references(visit, kind):
    dialog, show = MODALS[kind]
    close = """<button onclick="m.remove(); $('main').inert = false">Delete</button>"""
    page = await visit(f"""<main><button onclick="{show}">Delete</button>
        <p style="margin-top:2000px"><a href=#>Far down</a></main>{dialog.format(close)}""")
    seen = await page.do("click(1)")
    assert [(element.ref, element.name) for element in seen.elements] == [(3, "Delete")]
    assert seen.text.startswith('button "Delete" covered\nlink "Far down" covered')
    assert seen.changes == '+ [3] button "Delete"'
    assert (await page.attempt("click(1)")).error
    assert [element.ref for element in (await page.do("click(3)")).elements] == [1, 2]


async def test_a_cover_that_is_no_modal_dialog_leaves_references_alone(visit):
    page = await visit("""<div style="position:fixed;inset:0"><button>Under</button>
        <p style="position:absolute;top:0;margin:0;background:#ccc"><button>Over it all</button></p>
        <p><button>Free</button></div>""")
    assert ["covered" in element.states for element in page.seen.elements] == [True, False, False]


async def test_fields_may_be_named_like_any_property_of_their_form(visit):
    def page_with(names):
        return f"""<style>form:hover p {{ display: block }}</style><main>
        <div onclick="0"><form><b>One</b></form><form><b>Two</b></form></div>
        <form onclick="say('Tapped')" aria-label=Tile style="padding:9px;cursor:pointer"></form>
        <form id=f onsubmit="say('Sent'); return false">Order<input aria-label=Dish required>
        <textarea></textarea><button>Send</button></form><div role=combobox>Size</div>
        {"<form>Many words to spend the budget on, and then a few more</form>" * 300}Last</main>
        <script>for (const form of [...document.forms].slice(0, 5)) for (const name of {names})
          Element.prototype.append.call(form, Object.assign(document.createElement("input"), {{ type: "hidden", name }}))
        </script>"""

    async def story(names):
        page = await visit(page_with(names))
        steps = [page.seen, await page.on("click", "Tile"), await page.on("click", "Send")]
        steps += [await page.on("type", "Dish", "Soup"), await page.do('press("Enter")')]
        steps += [await page.do("read()"), await page.do('find("Last")')]
        return [(seen.text, seen.elements) for seen in steps]

    every = "(() => { const all = []; for (const key in f) all.push(key); return all })()"
    plain = await story('["a", "b"]')
    assert "Sent" in plain[4][0]
    assert await story(f"(window.names ??= {every})") == plain
