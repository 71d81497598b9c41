"""The playground on a real socket, and Chromium to look at it."""

import asyncio
import os
import shutil
import threading
from concurrent.futures import Future
from contextlib import suppress

import httpx
import pytest

from promptc.executor.options import RunOptions
from promptc.servers.playground.server import listen, serve


@pytest.fixture
def url(folder):
    """What `promptc serve` would print."""
    ready, leaving = Future(), Future()

    async def until_the_test_ends():
        serving = asyncio.create_task(serve(listener, folder.root, None, RunOptions(), ready.set_result))
        await asyncio.wrap_future(leaving)
        serving.cancel()
        with suppress(asyncio.CancelledError):
            await serving

    with listen(0) as listener:
        thread = threading.Thread(target=asyncio.run, args=(until_the_test_ends(),), daemon=True)
        thread.start()
        yield httpx.URL(ready.result(30))
        leaving.set_result(None)
        thread.join(30)


@pytest.fixture
def api(url):
    headers = {"Authorization": f"Bearer {url.params['token']}"}
    with httpx.Client(base_url=url.join("/api/"), headers=headers, timeout=60, trust_env=False) as client:
        yield client


# Playwright keeps an event loop running in this thread, which the tests of other modules must not meet.
@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, url):
    """Fails the test if a script throws, or if anything is asked of another server."""
    context = browser.new_context(viewport={"width": 1440, "height": 860})
    page, faults, own = context.new_page(), [], (str(url.join("/")), "data:")
    page.on("pageerror", faults.append)
    context.on("requestfinished", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    context.close()
    assert faults == []
