import http.client
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest

from envs.env import SetupError
from envs.sites.catalog import start_site
from envs.sites.serving import serve_folder


def test_a_folder_is_served_until_the_block_ends(tmp_path):
    (tmp_path / "index.html").write_text("home")
    with serve_folder(tmp_path) as url:
        assert urlopen(url).read() == b"home"
    with pytest.raises(URLError):
        urlopen(url)


def test_nothing_outside_the_folder_is_served(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (tmp_path / "public").mkdir()
    with serve_folder(tmp_path / "public") as url, pytest.raises(HTTPError, match="404"):
        urlopen(url + "%2e%2e/private.txt")


def test_a_connection_is_kept_alive(tmp_path):
    (tmp_path / "index.html").write_text("home")
    with serve_folder(tmp_path) as url:
        connection = http.client.HTTPConnection(urlsplit(url).netloc)
        connection.request("GET", "/")
        assert not connection.getresponse().will_close
        connection.close()


@pytest.mark.parametrize("name", ["flights", "tracker"])
def test_a_busy_port_is_a_setup_error(name, tmp_path):
    with serve_folder(tmp_path) as url:
        port = urlsplit(url).port
        with (
            pytest.raises(SetupError, match=f"cannot listen on port {port}"),
            start_site(name, port),
        ):
            pass


def test_an_impossible_port_is_a_setup_error():
    with pytest.raises(SetupError, match="no port 70000"), start_site("flights", 70000):
        pass


@pytest.mark.parametrize("name", ["", "hotel", "miniwob", "miniwob/", "shop/admin"])
def test_an_unknown_site_lists_the_known_ones(name):
    with pytest.raises(SetupError, match="flights, shop, forum, tracker or miniwob/TASK"):
        start_site(name)


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setattr("envs.extras.find_spec", lambda module: None)
    with pytest.raises(SetupError, match=r"pip install '\.\[sites\]'"):
        start_site("shop")
