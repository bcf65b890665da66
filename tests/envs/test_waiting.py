# ruff: noqa: E501 (pages are written inline)
import pytest

LATE = {
    "chained timers": "setTimeout(() => setTimeout(done, 150), 150)",
    "slow request": "fetch('/x?delay=.2').then((r) => r.text()).then(() => setTimeout(done, 50))",
    "old-style request": "const x = new XMLHttpRequest(); x.onload = done; x.open('GET', '/x?delay=.2'); x.send()",
    "interval": "let n = 0; const i = setInterval(() => ++n == 3 && (clearInterval(i), done()), 80)",
    "frames by the clock": "const end = Date.now() + 200; (function f() { Date.now() > end ? done() : requestAnimationFrame(f) })()",
    "transition": "said.ontransitionend = done; said.style.cssText = 'transition: margin .2s; margin: 50px'",
    "script": "document.head.append(Object.assign(document.createElement('script'), {src: '/late.js?delay=.2'}))",
    "module": "import('/late.js?delay=.2')",
    "worker": "const w = new Worker(window.URL.createObjectURL(new Blob(['onmessage = () => postMessage(1)']))); w.onmessage = done; w.postMessage(1)",
    "message chain": "const c = new MessageChannel(); let n = 0; c.port1.onmessage = () => ++n < 5 ? c.port2.postMessage(0) : done(); c.port2.postMessage(0)",
    "idle callback": "requestIdleCallback(done)",
    "coming into view": "new IntersectionObserver(() => setTimeout(done, 50)).observe(said)",
    "resizing": "new ResizeObserver(() => setTimeout(done, 50)).observe(this)",
    "database": "indexedDB.open('a').onsuccess = done",
    "late navigation": "setTimeout(() => (location = '/landed?delay=.2'), 100)",
}  # fmt: skip


@pytest.mark.parametrize("kind", LATE)
async def test_a_step_returns_once_its_consequence_has_landed(visit_on_each_clock, server, kind):
    server.put("done()", "late.js", mimetype="text/javascript")
    server.put("Landed", "landed")
    page = await visit_on_each_clock(f"""<script>const done = () => say("Landed")</script>
        <button onclick="{LATE[kind]}">Go</button>""")
    assert "Landed" in (await page.on("click", "Go")).text


async def test_lazy_parts_load_as_they_come_into_view_beside_an_animation(visit):
    page = await visit("""<button onclick="more.hidden = false">More</button>
        <div id=more hidden><p>…</p><p hidden>…</p><p hidden>…</p></div><script>let n = 0;
        const watch = new IntersectionObserver((all) => all.forEach(({ isIntersecting, target }) =>
          isIntersecting && setTimeout(() => { target.textContent = `Part ${++n}.`;
            target.nextElementSibling?.removeAttribute("hidden") }, 50)));
        for (const part of more.children) watch.observe(part);
        (function spin() { requestAnimationFrame(spin) })()</script>""")
    assert "Part 3." in (await page.on("click", "More")).text


async def test_a_mark_that_was_observed_twice_still_loads_on_scrolling(visit):
    page = await visit("""<div style="height:1000px"></div><p id=end>End</p><script>
        const watch = new IntersectionObserver(([seen]) => seen.isIntersecting
          ? setTimeout(() => end.append(" and more"), 500) : watch.observe(end));
        watch.observe(end)</script>""")
    assert "End and more" in (await page.do('scroll("down")')).text


async def test_each_change_of_size_is_seen_with_what_follows(visit):
    page = await visit("""<button onclick="box.style.width = `${box.offsetWidth + 10}px`">Go</button>
        <p id=box style="width:100px"><script>
        new ResizeObserver(() => say(`Width ${box.offsetWidth}`)).observe(box)</script>""")
    for width in range(110, 200, 10):
        assert f"Width {width}" in (await page.on("click", "Go")).text


async def test_a_report_may_lead_straight_to_the_next(visit):
    page = await visit("""<p>1<p hidden>2<p hidden>3<p hidden>Last<script>
        const watch = new IntersectionObserver((all) => all.forEach(({ isIntersecting, target }) =>
          isIntersecting && target.nextElementSibling.removeAttribute("hidden")));
        document.querySelectorAll("p").forEach((part) => watch.observe(part))</script>""")
    assert "Last" in page.text


async def test_an_animation_beside_an_observer_is_left_at_the_bound(visit):
    page = await visit("""<script>new IntersectionObserver(() => {}).observe(said);
        (function spin(time) { say(Math.round(time)); requestAnimationFrame(spin) })(0)</script>""")
    assert 2000 < int(page.text) < 8000  # requests have the longer bound


async def test_background_work_is_not_waited_for(visit):
    page = await visit("""<button onclick="say(`Clock ${Math.round(performance.now() - start)}`)">Go</button>
        <button onclick="start = performance.now()">Start</button><script>let start;
        (function poll() { setTimeout(() => fetch("/poll").then(poll), 900) })();
        (function spin() { requestAnimationFrame(spin) })()</script>""")
    await page.on("click", "Start")
    await page.on("click", "Go")
    assert int(page.text.split()[1]) < 2900  # waiting would have run the virtual clock to its bound


async def test_a_page_that_never_rests_is_left_at_the_bound(visit):
    page = await visit("""<button onclick="let n = 0;
        (function tick() { say('Tick ' + ++n); setTimeout(tick, 100) })()">Go</button>""")
    await page.on("click", "Go")
    assert 20 < int(page.text.split()[1]) < 100


async def test_a_message_that_came_and_went_is_reported(visit):
    page = await visit("""<button onclick="say('Saved'); setTimeout(say, 1500, '')">Go</button>""")
    seen = await page.on("click", "Go")
    assert "(shown briefly: Saved)" in seen.text
    assert "Saved" in seen.changes


async def test_a_distant_timer_is_left_for_wait(visit):
    page = await visit("""<button onclick="setTimeout(say, 2800, 'Ready')">Go</button>""")
    assert "Ready" not in (await page.on("click", "Go")).text
    assert "Ready" in (await page.do("wait()")).text


async def test_the_virtual_clock_keeps_timers_in_order_and_dates_in_step(visit):
    page = await visit("""<button onclick="const start = new Date(), order = [];
        setTimeout(() => say(order + ' after ' + Math.floor((new Date() - start + 2) / 1000)), 2000);
        setTimeout(() => order.push('b'), 900); setTimeout(() => order.push('a'), 20);
        clearTimeout(setTimeout(() => order.push('cancelled'), 10))">Go</button>""")
    assert "a,b after 2" in (await page.on("click", "Go")).text
