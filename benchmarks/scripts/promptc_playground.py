"""Times `promptc serve`: the median from a keystroke to the laid-out preview in Chromium, or N runs at once."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

_TIMER = """
addEventListener("keydown", (key) => {
  const preview = document.getElementById("preview");
  window.took = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!preview.textContent.includes(`The topic is ${key.target.value}.`)) return;
      observer.disconnect();
      preview.scrollHeight;
      resolve(performance.now() - key.timeStamp);
    }).observe(preview, { childList: true });
  });
});
"""


def preview(url: str) -> float:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or sys.exit("no chromium")
        ).new_page()
        page.add_init_script(_TIMER)
        page.goto(url)
        page.wait_for_selector("#preview .message")
        page.get_by_label("topic").press("End")
        # The server loads its model library when it starts. A run ends only after that, and calls no model here.
        page.request.post(url.replace("/?", "/api/specs/ready?"))
        took = []
        for letter in " and all the ships that call at them":
            time.sleep(0.1)
            page.keyboard.type(letter)
            took.append(page.evaluate("took") / 1000)
        print(page.inner_text("#preview .message:last-of-type pre")[:100], f"\nslowest: {max(took)}")
        return statistics.median(took)


def runs(url: str, count: str) -> float:
    address = urlsplit(url)

    def run(number: int) -> None:
        connection = HTTPConnection(address.netloc)
        body = json.dumps({"spec": "echo", "vars": {"word": f"mark{number}"}})
        connection.request("POST", f"/api/run?{address.query}", body)
        lines = [json.loads(line) for line in connection.getresponse()]
        streamed, final = "".join(line.get("text", "") for line in lines), lines[-1]["result"]["text"]
        if not streamed == final == f"seen{number}":
            sys.exit(f"run {number} streamed {streamed!r} and ended with {final!r}")
        print(final)

    run(int(count))
    start = time.perf_counter()
    with ThreadPoolExecutor(int(count)) as pool:
        list(pool.map(run, range(int(count))))
    return time.perf_counter() - start


with subprocess.Popen([sys.executable, "-m", "promptc", "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
    try:
        assert server.stdout
        printed = server.stdout.readline().decode().strip()
        print(f"seconds: {preview(printed) if sys.argv[1] == 'preview' else runs(printed, sys.argv[2])}")
    finally:
        server.terminate()
