"""The deciding functions alone: nothing here opens a connection or looks a name up."""

from ipaddress import ip_address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envs import SetupError, Site, site_key
from envs.addresses import looks_destructive
from envs.boundary import Boundary
from envs.redaction import Secrets

NAMES = {"shop.example.com": "93.184.216.34", "inner.example.com": "10.1.2.3"}
PUBLIC = "https://shop.example.com/"
PRIVATE = [
    "http://127.0.0.1:8000/",
    "http://localhost/",
    "http://app.localhost/",
    "http://0.0.0.0/",
    "http://192.168.1.1/",
    "http://100.64.0.1/",
    "http://169.254.169.254/latest",
    "http://[::1]/",
    "http://[fd00::1]/",
    "http://[::ffff:a00:1]/",
    "https://inner.example.com/",
]


def boundary(start, *allowed):
    async def resolve(host):
        return [ip_address(NAMES[host])] if host in NAMES else []

    return Boundary(Site(start) if isinstance(start, str) else start, allowed, resolve)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://www.shop.example.co.uk/a", "example.co.uk"),
        ("https://EXAMPLE.com.:8443/", "example.com"),
        ("https://ada.github.io/", "ada.github.io"),
        ("https://example.com@other.org/", "other.org"),
        ("https://bücher.de/", "xn--bcher-kva.de"),
        ("http://127.0.0.1:8000/x", "127.0.0.1:8000"),
        ("http://localhost/", "localhost:80"),
        ("https://[::1]/", "[::1]:443"),
    ],
)
def test_a_site_is_its_registrable_domain_or_its_address_and_port(url, key):
    assert site_key(url) == key


@settings(derandomize=True, max_examples=300, database=None)
@given(st.text() | st.text("/:@[].%\\a1 #?").map("http://".__add__))
def test_any_text_has_a_key_or_is_a_setup_error(text):
    try:
        assert site_key(text)
    except SetupError:
        assert boundary(PUBLIC).navigation_refusal(text)


@pytest.mark.parametrize("url", PRIVATE)
async def test_a_public_page_never_reaches_a_private_address(url):
    assert "private address" in await boundary(PUBLIC).request_refusal(url, PUBLIC)


async def test_a_private_site_reaches_its_neighbours_but_not_metadata():
    start = "http://127.0.0.1:8000/"
    rules = boundary(start, "example.com")
    assert await rules.request_refusal("http://127.0.0.1:9000/app.js", start) is None
    assert await rules.request_refusal("http://169.254.169.254/", start)
    assert await rules.request_refusal("http://127.0.0.1:9000/", PUBLIC)


async def test_a_sandbox_stays_on_loopback():
    site = Site("http://127.0.0.1:8000/")
    site.sandboxed = True
    assert await boundary(site).request_refusal(PUBLIC, site.url)


def test_allowing_a_domain_covers_its_subdomains_and_nothing_that_resembles_it():
    rules = boundary(PUBLIC, "pay.org", "10.0.0.5:8080")
    for url in ("https://www.example.com/", "https://eu.pay.org/", "http://10.0.0.5:8080/"):
        assert rules.navigation_refusal(url) is None
    for url in ("https://repay.org/", "https://pay.org.other.net/", "http://10.0.0.5/"):
        assert rules.navigation_refusal(url)


@pytest.mark.parametrize(
    ("path", "control", "destructive"),
    [
        ("/posts/3/delete/", "", True),
        ("/logout.php", "", True),
        ("/deleteItem?id=1", "", True),
        ("/wiki?action=delete", "", True),
        ("/x", "Sign out", True),
        ("/x", "Cancel order", True),
        ("/x", "Cancel", False),
        ("/search?q=delete", "Search", False),
        ("/confirmation/12", "", False),
        ("/blog/how-to-remove-stains", "How to remove stains", False),
    ],
)
def test_destructive_links_are_told_from_harmless_ones(path, control, destructive):
    assert looks_destructive(f"https://example.com{path}", control) is destructive


def test_only_known_placeholders_are_filled_in():
    secrets = Secrets({"KEY": "a b/c"})
    assert secrets.fill_in("{{KEY}} {{OTHER}}") == "a b/c {{OTHER}}"
    assert secrets.redact("a b/c a%20b%2Fc a+b%2Fc") == "{{KEY}} {{KEY}} {{KEY}}"
