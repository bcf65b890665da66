"""The shop, the forum and the tracker, as hosted copies."""

import subprocess
import sys
import time
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, build_opener, urlopen

import pytest
from bs4 import BeautifulSoup

from envs.env import SetupError
from envs.sites import hosting
from envs.sites.catalog import start_site


class Visitor:
    def __init__(self, site):
        self.site = site
        self.opener = build_opener(HTTPCookieProcessor(CookieJar()))

    def get(self, path, data=None):
        return BeautifulSoup(self.opener.open(urljoin(self.site.url, path), data), "html.parser")

    def post(self, path, to=None, **fields):
        hidden = self.get(path).select("form[method=post] input[type=hidden][name]")
        form = {field["name"]: field.get("value", "") for field in hidden} | fields
        return self.get(to or path, urlencode(form).encode())


@pytest.fixture
def visit(running):
    def visitor(name):
        running[name].restore()
        return Visitor(running[name])

    return visitor


@pytest.mark.parametrize(
    ("name", "path", "sign"),
    [
        ("shop", "/dashboard/", "Alex Morgan"),
        ("forum", "/", "Edit profile"),
        ("tracker", "/", "logged in as alex"),
    ],
)
async def test_a_visitor_is_signed_in_and_looking_changes_nothing(visit, name, path, sign):
    visitor = visit(name)
    assert sign in visitor.get(path).text
    visitor.site.restore()
    assert sign in visitor.get(path).text
    assert (await visitor.site.check(None)).records == "no changes"


def test_signing_out_lasts_until_signing_in(visit):
    visitor = visit("forum")
    visitor.post("/", to="/accounts/logout/")
    assert "Edit profile" not in visitor.get("/").text
    page = visitor.post("/accounts/login/", username="alex", password="harbor-demo")
    assert "Edit profile" in page.text


def test_pages_are_as_large_as_real_ones(visit):
    assert len(visit("shop").get("/").select(".product_pod")) == 20
    assert len(visit("tracker").get("/query?status=!closed").select("td.summary")) == 100


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/ticket/480", 404, "Ticket 480 does not exist"),
        ("/admin/general/perm", 404, "Unknown administration panel"),
    ],
)
def test_the_tracker_shows_its_own_error_pages(visit, path, status, message):
    with pytest.raises(HTTPError) as refusal:
        visit("tracker").get(path)
    with refusal.value as page:
        assert page.status == status
        assert message in page.read().decode()


async def test_restoring_undoes_a_post_and_its_search_entry(visit):
    visitor = visit("forum")
    visitor.post("/forum/cooking-6/topic/create/", subject="Quince", content="Zucchini")
    assert "Quince" in visitor.get("/search/?q=zucchini").text
    assert "added forum_conversation_topic" in (await visitor.site.check(None)).records
    visitor.site.restore()
    assert "returned 0 results" in " ".join(visitor.get("/search/?q=zucchini").text.split())
    assert "Rust on my skillet" in visitor.get("/search/?q=skillet").text
    assert (await visitor.site.check(None)).records == "no changes"


def test_restoring_puts_files_back(visit):
    site = visit("shop").site
    altered, deleted, *_ = sorted((site.folder / "media/images/products").iterdir())
    original = altered.read_bytes()
    altered.write_bytes(b"defaced")
    deleted.unlink()
    (upload := site.folder / "media/upload.txt").write_text("new")
    site.restore()
    assert (altered.read_bytes(), deleted.exists(), upload.exists()) == (original, True, False)


def test_copies_are_separate(visit):
    visitor = visit("tracker")
    with start_site("tracker") as other:
        visitor.post("/newticket", field_summary="Only here", submit="Create ticket")
        assert "Only here" in visitor.get("/query?status=new").text
        assert "Only here" not in Visitor(other).get("/query?status=new").text
    assert not other.folder.exists()


def test_a_server_ends_with_its_killed_parent():
    script = (
        "from envs.sites.catalog import start_site\n"
        "with start_site('tracker') as site: print(site.url, site.folder, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as parent:
        url, folder = parent.stdout.readline().strip().split(" ", 1)
        assert urlopen(url).status == 200
        parent.kill()
    with pytest.raises(OSError):
        for _ in range(500):
            urlopen(url + "chrome/common/trac.ico").close()
            time.sleep(0.02)
    assert not Path(folder).exists()


def test_an_unusable_cache_folder_is_a_setup_error(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(hosting, "user_cache_path", lambda name: tmp_path / "file")
    with pytest.raises(SetupError, match="cannot keep the site tracker"), start_site("tracker"):
        pass
