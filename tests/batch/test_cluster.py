import asyncio
import os
import subprocess
import sys
import tempfile
import threading
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest

from promptc.batch.cluster import Node
from promptc.batch.job import Job, Sources

pytestmark = pytest.mark.skipif(not find_spec("ray") or sys.platform != "linux", reason="needs the extra 'ray'")

NODE_KEY = "key-of-the-ray-nodes"
ROWS = 30


@pytest.fixture
def cluster(folder, model, monkeypatch):
    # Ray's socket paths must be short.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as scratch:
        private = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0", "RAY_TMPDIR": scratch}
        quick = {"RAY_health_check_period_ms": "500", "RAY_health_check_initial_delay_ms": "0"}
        for name, value in {**private, **quick, "RAY_AUTH_MODE": "disabled", "HOME": scratch}.items():
            monkeypatch.setenv(name, value)
        nodes = os.environ | {"OPENAI_API_KEY": NODE_KEY, "PROMPTC_MODEL_LARGE": "openai:another"}
        command = [sys.executable, "-P", Path(__file__).with_name("ray_cluster.py")]
        with subprocess.Popen(command, env=nodes, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            process.address = process.stdout.readline().strip()
            assert process.address.startswith("127.0.0.1:")
            yield process


def on_ray(cluster, spec):
    command = [sys.executable, "-m", "promptc", "batch", spec, "rows.csv", "--out", f"{spec}-ray.jsonl"]
    command += ["--ray", cluster.address, "--concurrency", "4"]
    return subprocess.run(command, capture_output=True, text=True, timeout=100)


def test_two_nodes_give_the_results_of_one_process_and_survive_the_loss_of_one(folder, model, cli, cluster):
    folder.write(
        {
            "one.genai.yaml": "prompt: 'Visit {{ city }}'",
            "steps.genai.yaml": "steps: [{id: a, prompt: 'See {{ city }}'}]\nprompt: 'Then {{ a.text }}'",
            "rows.csv": "city\n" + "".join(f"c{number}\n" for number in range(ROWS)),
        }
    )
    model.replies = {"echo": True}
    for spec in ("one", "steps"):
        cli(f"batch {spec} rows.csv --out {spec}.jsonl")
    direct = len(model.requests)

    done = on_ray(cluster, "steps")
    assert done.returncode == 0, done.stderr
    assert folder.read("steps-ray.jsonl") == folder.read("steps.jsonl")

    before, seen, repeated = len(model.requests), set(), threading.Event()

    def drop_a_node_midway(request):
        text = request["messages"][-1]["content"]
        if text in seen:
            repeated.set()
        seen.add(text)
        if text == "Visit c11" and not repeated.is_set():
            print(file=cluster.stdin, flush=True)
        # These four fill both nodes, and stay under way until the lost node's are asked again.
        if text in ("Visit c8", "Visit c9", "Visit c10", "Visit c11"):
            repeated.wait(40)
        return {"echo": True}

    model.replies = drop_a_node_midway
    done = on_ray(cluster, "one")
    assert done.returncode == 0, done.stderr
    assert folder.read("one-ray.jsonl") == folder.read("one.jsonl")
    assert len(model.requests) - before > ROWS, "the lost node had rows under way"
    assert {headers["authorization"] for headers in model.headers[direct:]} == {f"Bearer {NODE_KEY}"}
    assert {request["model"] for request in model.requests} == {"gpt-4o"}


def test_a_node_with_another_endpoint_or_spec_refuses(folder, model):
    program = folder.load("prompt: Hello")
    job = Job("s", folder.root)
    digests, request = Sources(program, job).digests, program.compile().request

    def fault(host):
        return asyncio.run(Node(job, {}, digests).check(version("promptc"), request, host, with_spec=True))

    own = model.origin.removeprefix("http://")
    assert fault(own) is None
    assert f"it would send openai:gpt-4o to {own}" in fault("127.0.0.1:1")
    folder.write({"s.genai.yaml": "prompt: Goodbye"})
    assert "its copy of the spec is another" in fault(own)


def test_an_address_without_a_port_is_refused(folder, model, cli):
    folder.write({"b.genai.yaml": "prompt: '{{ city }}'", "rows.csv": "city\nOslo\n"})
    assert "HOST:PORT" in cli("batch b rows.csv --out out.jsonl --ray nowhere", code=2).err
