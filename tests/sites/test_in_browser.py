import pytest
from playwright.async_api import async_playwright, expect

from envs.launch import launch
from envs.options import BrowserOptions

PAGES_WITH_WIDGETS = {
    "flights": ["", "flights?from=SFO&to=NYC"],
    "shop": ["", "basket/", "dashboard/", "dashboard/catalogue/products/21/"],
    "forum": ["", "forum/cooking-6/topic/create/", "member/profile/edit/"],
    "tracker": ["", "query", "ticket/3"],
}


@pytest.fixture(scope="module")
async def browser():
    async with (
        async_playwright() as playwright,
        await launch(playwright, BrowserOptions(), offline=True) as browser,
    ):
        yield browser


@pytest.mark.parametrize("name", PAGES_WITH_WIDGETS)
async def test_pages_load_whole_and_ask_nothing_of_other_hosts(name, browser, running):
    site, requested, faults = running[name], [], []
    async with await browser.new_page() as page:
        page.on("request", lambda request: requested.append(request.url))
        page.on("response", lambda reply: reply.status < 400 or faults.append(reply.url))
        page.on("pageerror", lambda error: faults.append(error))
        for path in PAGES_WITH_WIDGETS[name]:
            await page.goto(site.url + path, wait_until="networkidle")
    assert [url for url in requested if not url.startswith((site.url, "blob:"))] == []
    assert faults == []


async def test_an_airport_can_be_chosen_by_keyboard(browser, running):
    async with await browser.new_page() as page:
        await page.goto(running["flights"].url)
        field = page.get_by_role("combobox", name="From")
        await field.fill("lond")
        await expect(field).to_have_attribute("aria-expanded", "true")
        for key in "ArrowDown", "ArrowDown", "Enter":
            await field.press(key)
        await expect(field).to_have_value("London (LHR)")
        await expect(field).to_have_attribute("aria-expanded", "false")
