import asyncio
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from envs import BrowserFailure, SetupError, Site, open_page, parse_action, save_login
from envs.chromium import shell_beside

pytestmark = pytest.mark.usefixtures("new_browsers")


async def eventually(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.05)


def test_importing_the_package_leaves_playwright_alone():
    code = "import sys, envs; sys.exit('playwright' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "url", ["example.com", "file:///tmp", "http://", "http://a b/", "http://["]
)
async def test_what_is_not_a_web_address_is_refused(url):
    with pytest.raises(SetupError, match="not a web address"):
        async with open_page(url):
            pass


async def test_a_password_in_the_start_address_is_refused_without_being_shown(server):
    with pytest.raises(SetupError, match="take the password out") as refusal:
        async with open_page(server.url.replace("//", "//ada:sesame@")):
            pass
    assert "sesame" not in str(refusal.value)


async def test_a_start_page_that_fails_is_one_clear_line(visit_live, server, elsewhere):
    env = (await visit_live("")).env
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        reasons = {
            f"http://127.0.0.1:{unheard.getsockname()[1]}/": "CONNECTION_REFUSED",
            server.put("Gone", status=404): "404",
            server.put("", status=500): "500",
            server.put("", status=401, headers={"WWW-Authenticate": "Basic"}): "password",
            server.redirect(elsewhere.url): "--allow-domain",
        }
        for url, reason in reasons.items():
            with pytest.raises(SetupError, match=reason) as caught:
                await env.switch(Site(url))
            assert "\n" not in str(caught.value)


async def test_bad_settings_are_setup_errors(server, tmp_path):
    (tmp_path / "state.json").write_text('{"cookies": [1]}')
    cases = {
        "not a program": {"browser": "no-such-browser"},
        "did not start": {"browser": "false"},
        "cannot read": {"storage_state": tmp_path / "missing.json"},
        "not a storage state": {"storage_state": tmp_path / "state.json"},
        "not a domain": {"allow_domains": ["a b"]},
    }
    for reason, options in cases.items():
        with pytest.raises(SetupError, match=reason):
            async with open_page(server.url, **options):
                pass


def test_an_interrupt_while_the_driver_starts_leaves_nothing_running(server):
    earlier = set(psutil.Process().children())

    async def interrupt():
        opening = asyncio.create_task(open_page(server.url).__aenter__())
        await eventually(lambda: set(psutil.Process().children()) - earlier)
        opening.cancel()
        await asyncio.wait([opening])
        return [task for task in asyncio.all_tasks() if task is not asyncio.current_task()]

    with ThreadPoolExecutor() as pool:  # a loop of its own gets a driver of its own
        assert pool.submit(asyncio.run, interrupt()).result() == []


async def test_an_endless_loop_costs_one_episode(visit_live):
    page = await visit_live('<button onclick="for (;;);">Spin</button>')
    with pytest.raises(BrowserFailure, match="did not respond"):
        await page.attempt("click(1)")
    assert "Spin" in (await page.env.reset()).text


@pytest.mark.parametrize("victim", ["renderer", "browser"])
async def test_a_crash_costs_one_episode(visit_live, victim):
    page = await visit_live("<button>Go</button>")
    session = await page.env._window.browser.new_browser_cdp_session()
    for process in (await session.send("SystemInfo.getProcessInfo"))["processInfo"]:
        if process["type"] == victim:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(process["id"]).kill()
    with pytest.raises(BrowserFailure):
        await page.attempt("click(1)")
    assert "Go" in (await page.env.reset()).text


async def test_no_browser_outlives_a_killed_program(server):
    code = f"""import asyncio, envs
async def main():
    async with envs.open_page({server.url!r}):
        print(flush=True)
        await asyncio.sleep(60)
asyncio.run(main())"""
    program = await asyncio.create_subprocess_exec(
        sys.executable, "-c", code, stdout=subprocess.PIPE
    )
    await program.stdout.readline()
    descendants = psutil.Process(program.pid).children(recursive=True)
    assert len(descendants) > 2
    program.kill()
    await program.wait()

    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    await eventually(lambda: not any(map(is_alive, descendants)))


async def test_a_saved_sign_in_is_private_and_survives_resets(server, tmp_path):
    path = tmp_path / "state.json"
    sign_in = server.put("<script>document.cookie = 'user=ada'</script>")
    await save_login(sign_in, path, lambda: asyncio.sleep(0), headed=False)
    assert path.stat().st_mode & 0o777 == 0o600
    async with open_page(
        server.put("<script>say(document.cookie)</script>"), storage_state=path
    ) as env:
        assert (await env.reset()).text == "user=ada"


async def test_attaching_guards_our_tab_and_leaves_the_others_alone(
    chromium, server, elsewhere, tmp_path
):
    theirs = elsewhere.put("<script>setInterval(() => fetch('/w', {method: 'POST'}), 50)</script>")
    flags = ["--headless", "--no-sandbox", "--disable-background-networking"]
    flags += ["--remote-debugging-port=0", f"--user-data-dir={tmp_path}", theirs]
    browser = psutil.Popen([chromium, *flags], stderr=subprocess.DEVNULL)
    try:
        port_file = tmp_path / "DevToolsActivePort"
        await eventually(lambda: port_file.exists() and port_file.read_text())
        async with open_page(
            server.put("<form method=post><button>Buy</button></form>"),
            attach=f"127.0.0.1:{port_file.read_text().split()[0]}",
            approve_write=lambda _: asyncio.sleep(0, False),
        ) as env:
            seen = await env.step(parse_action("click(1)"))
            assert (len(seen.tabs), len(seen.writes), server.writes) == (1, 1, [])
            elsewhere.requests.clear()
            await eventually(lambda: elsewhere.writes)
        elsewhere.requests.clear()
        await eventually(lambda: elsewhere.writes)
    finally:
        for process in [*browser.children(recursive=True), browser]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        browser.wait()


async def test_a_tab_that_has_shown_many_pages_is_replaced(visit, monkeypatch):
    env = (await visit("First")).env
    tab = env._window.tab
    monkeypatch.setattr("envs.site_page.MOST_DOCUMENTS", tab.documents)
    assert (await env.reset()).text == "First"
    assert tab.page.is_closed()


async def test_the_browser_opens_no_port(sandbox_env):
    session = await sandbox_env._window.browser.new_browser_cdp_session()
    processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    [browser] = [psutil.Process(each["id"]) for each in processes if each["type"] == "browser"]
    assert [each for each in browser.net_connections() if each.status == "LISTEN"] == []


async def test_a_tab_that_closes_itself_gives_way_to_its_opener(visit, server):
    popup = server.put('<button onclick="window.close()">Done</button>')
    page = await visit(f"""<button onclick="window.open('{popup}')">Open</button>""")
    await page.on("click", "Open")
    seen = await page.on("click", "Done")
    assert (len(seen.tabs), seen.elements[0].name) == (1, "Open")


def test_the_headless_shell_is_found_beside_playwrights_chromium(tmp_path):
    shell = tmp_path / "chromium_headless_shell-12/linux64/chrome-headless-shell"
    shell.parent.mkdir(parents=True)
    shell.touch()
    assert shell_beside(str(tmp_path / "chromium-12/linux64/chrome")) == str(shell)
    assert shell_beside(str(tmp_path / "chromium-13/linux64/chrome")) is None


async def test_our_lists_of_features_keep_those_that_playwright_sets(sandbox_env):
    """Chromium reads only the last list of each kind."""
    session = await sandbox_env._window.browser.new_browser_cdp_session()
    line = (await session.send("SystemInfo.getInfo"))["commandLine"]
    for switch in ("--disable-features", "--enable-features"):
        theirs, ours = (set(each.split(",")) for each in re.findall(rf"{switch}=(\S+)", line))
        assert theirs <= ours
