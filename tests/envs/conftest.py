"""Pages written in the tests themselves, on two loopback origins, and a browser shared by all."""

import time
from contextlib import ExitStack
from itertools import count

import pytest
from werkzeug import Request, Response

from envs import Site, open_site, parse_action
from envs.sites.serving import serve_app

PAGE = """<!doctype html><meta charset="utf-8"><title>Test page</title>
<script>const $ = (s) => document.querySelector(s); const say = (t) => ($("#said").textContent = t);
</script><body><p id="said"></p>"""


class Server:
    """Serves what `put` was given, and notes every request as "METHOD /path"."""

    def __init__(self, stack):
        self.routes = {}
        self.requests = []
        self.url = stack.enter_context(serve_app(Request.application(self._answer)))
        self._numbers = count()

    def put(self, content, path=None, **response):
        path = path or f"page{next(self._numbers)}"
        is_html = isinstance(content, str) and not response
        self.routes[f"/{path}"] = (
            content
            if callable(content)
            else lambda _: Response(
                PAGE + content if is_html else content, **{"mimetype": "text/html", **response}
            )
        )
        return self.url + path

    def redirect(self, to, status=302):
        return self.put("", status=status, headers={"Location": to})

    @property
    def writes(self):
        return [request for request in self.requests if not request.startswith("GET")]

    def _answer(self, request):
        self.requests.append(f"{request.method} {request.path}")
        time.sleep(float(request.args.get("delay", 0)))
        return self.routes.get(request.path, lambda _: Response("fine"))(request)


class Sandbox(Site):
    sandboxed = True


class Visit:
    """Acts on a page by the names that its observation shows."""

    def __init__(self, env, seen):
        self.env = env
        self.seen = seen

    @property
    def text(self):
        return self.seen.text

    def element(self, name, near=""):
        found = [e for e in self.seen.elements if e.name == name and near in e.context]
        assert found, f"no {name!r} in:\n{self.text}"
        return found[0]

    async def attempt(self, action):
        self.seen = await self.env.step(parse_action(action))
        return self.seen

    async def do(self, action):
        seen = await self.attempt(action)
        assert seen.error is None, self.text
        return seen

    async def on(self, verb, name, *values, near=""):
        arguments = ", ".join(map(repr, (self.element(name, near).ref, *values)))
        return await self.do(f"{verb}({arguments})")


@pytest.fixture(scope="session")
def servers():
    with ExitStack() as stack:
        yield Server(stack), Server(stack)


@pytest.fixture
def server(servers):
    servers[0].requests.clear()
    return servers[0]


@pytest.fixture
def elsewhere(servers):
    servers[1].requests.clear()
    return servers[1]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "note.txt").write_text("hello")
    return folder


@pytest.fixture(scope="session")
async def sandbox_env(servers, folder):
    site = Sandbox(servers[0].url)
    async with open_site(site, upload_dir=folder, download_dir=folder) as env:
        yield env


@pytest.fixture
def visit(sandbox_env, server):
    """Opens HTML as a sandbox, so on the virtual clock."""

    async def visit(html):
        return Visit(sandbox_env, await sandbox_env.switch(Sandbox(server.put(html))))

    return visit


class Approver:
    def __init__(self):
        self.asked = []
        self.answer = False

    async def __call__(self, write):
        self.asked.append(write)
        return await self.answer() if callable(self.answer) else self.answer


@pytest.fixture(scope="session")
async def live_env(servers):
    approver = Approver()
    options = {"secrets": {"PIN": "s3cret pin&1"}, "hang_seconds": 2}
    async with open_site(Site(servers[0].url), approve_write=approver, **options) as env:
        yield env, approver


@pytest.fixture
def approver(live_env):
    live_env[1].__init__()
    return live_env[1]


@pytest.fixture
def visit_live(live_env, server, approver):
    """Opens HTML as a live site: the real clock, and an approver who says no until told to."""

    async def visit(html):
        return Visit(live_env[0], await live_env[0].switch(Site(server.put(html))))

    return visit


@pytest.fixture(params=["virtual clock", "real clock"])
def visit_on_each_clock(request, visit, visit_live):
    return visit if request.param == "virtual clock" else visit_live
