import contextlib
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.kiln import kiln_up


@pytest.fixture
def kiln(kiln, request, tmp_path):
    """The shared server's link may have lapsed, so a test can ask for a new one."""
    with kiln_up(tmp_path) if hasattr(request, "param") else contextlib.nullcontext(kiln) as server:
        yield server


@pytest.fixture(scope="module")
def chromium():
    """For one module only: while Playwright runs, no other test can start an event loop."""
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        expect.set_options(timeout=60_000)
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """Opens a page of any server's console, as its owner unless a token is given.

    Any script error, dialog from markup, or request to another host fails the test. A `confirm`
    is accepted, unless `on_confirm` answers it.
    """
    faults, pages = [], []

    def opened(running, locale, path=None, *, token=None, width=1280, on_confirm=None):
        def answer(dialog):
            if dialog.type not in ("confirm", "beforeunload"):
                faults.append(dialog)
            elif on_confirm:
                on_confirm(dialog)
            else:
                dialog.accept()

        viewport = {"width": width, "height": 1024 if width < 1000 else 900}
        pages.append(page := chromium.new_page(locale=locale, viewport=viewport))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", answer)
        page.on("request", lambda r: r.url.startswith(running.console) or faults.append(r))
        if path:
            page.goto(f"{running.console}/icon.svg")
            page.evaluate("token => sessionStorage.token = token", token or running.token)
            page.goto(f"{running.console}/#/{path}")
        return page

    yield opened
    for page in pages:
        page.context.close()
    assert not faults


@pytest.fixture
def browse(kiln, visit):
    """`visit`, for the kiln's server."""
    return lambda *where, **options: visit(kiln.running, *where, **options)
