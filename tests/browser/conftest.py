"""Real Chromium against a live server. A test fails if its pages log any error."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
from django.conf import settings
from django.db import connections
from django.test import Client
from playwright.sync_api import expect, sync_playwright

# The first draws pages with the same engine, but has no window to build for each test, and so takes far less time.
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome"]
AXE = (files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8")
# htmx logs these when a newer request replaces one in flight. One that really fails also logs an error of its own.
SUPERSEDED = ("htmx:afterRequest", "htmx:sendAbort")
expect.set_options(timeout=15_000)


@pytest.fixture(scope="package")
def browser():
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if executable is None:
        pytest.skip("The browser tests did not run: install Chromium or Chrome, and put it on PATH.")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(
            executable_path=executable, args=["--disable-gpu", "--disable-software-rasterizer"]
        )


@pytest.fixture
def work(work):
    """In a thread, as Playwright's event loop has this one."""

    def in_thread(run=None):
        with ThreadPoolExecutor(1) as thread:
            done = thread.submit(work, run)
            thread.submit(connections.close_all)
        return done.result()

    return in_thread


@pytest.fixture
def console_errors():
    """A test that provokes a failed request clears this list."""
    errors = []
    yield errors
    assert [error for error in errors if not error.startswith(SUPERSEDED)] == []


@pytest.fixture
def open_page(browser, live_server, transactional_db, console_errors):
    """`open_page(actor)` is a page signed in as that member, in Spanish; `open_page()` is a stranger's."""
    contexts = []

    def open_page(actor=None, **options):
        defaults = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce"}
        context = browser.new_context(base_url=live_server.url, **defaults | options)
        contexts.append(context)
        context.set_default_timeout(15_000)
        context.on("console", lambda message: message.type == "error" and console_errors.append(message.text))
        context.on("weberror", lambda failure: console_errors.append(str(failure.error)))
        if actor:
            client = Client()
            client.force_login(actor.user)
            session = client.cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(open_page, editor):
    return open_page(editor)


@pytest.fixture
def assert_accessible():
    """Fails on anything that axe-core finds serious, in light or in dark."""

    def assert_accessible(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE)
        # Only the rules about colour can come out otherwise in the dark.
        for scheme, rules in (("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}), ("light", {})):
            page.emulate_media(color_scheme=scheme)
            # Preloading would fetch each CSS @import from the wrong address.
            options = {"resultTypes": ["violations"], "preload": False, **rules}
            violations = page.evaluate("options => axe.run(options)", options)["violations"]
            serious = [
                f"{scheme}, {violation['id']}: {node['html'][:200]} {node['failureSummary']}"
                for violation in violations
                if violation["impact"] in ("serious", "critical")
                for node in violation["nodes"]
            ]
            assert not serious, "\n".join(serious)

    return assert_accessible
