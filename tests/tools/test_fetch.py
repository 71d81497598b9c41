import gzip
import socket
import ssl
import time

import pytest
import trustme

from promptc.errors import InputError, RunError
from promptc.tools import fetch as fetching
from promptc.tools import transport
from promptc.tools.addresses import is_public
from promptc.tools.fetch import LARGEST_PAGE, fetch
from tests.support.loopback import Answer, Loopback, redirect
from tests.support.tool_context import Context, write_files


@pytest.fixture
def site():
    with Loopback(lambda asked: Answer("plain text")) as server:
        yield server


def allowing(tmp_path, host, **environ):
    write_files(tmp_path, {"user/promptc/promptc.yaml": f"allowedFetchHosts: ['{host}']"})
    return Context(tmp_path, {"XDG_CONFIG_HOME": str(tmp_path / "user"), **environ})


NOT_PUBLIC = """
    0.0.0.0 127.0.0.1 127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.200 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1%eth0 fc00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1
    64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_a_local_reserved_or_wrapped_address_is_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "172.32.0.1", "2606:2800::1", "64:ff9b::93.184.216.34"])
def test_an_ordinary_address_is_public(address):
    assert is_public(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "127.1", "[::ffff:127.0.0.1]"])
def test_a_local_server_is_refused_however_it_is_spelt(tmp_path, site, host):
    with pytest.raises(InputError, match="not a public address"):
        Context(tmp_path).run(fetch, f"http://{host}:{site.port}/")
    assert not site.requests


def test_a_workspace_cannot_allow_a_host(tmp_path, site):
    write_files(tmp_path, {"promptc.yaml": "allowedFetchHosts: [127.0.0.1]"})
    with pytest.raises(InputError, match="not a public address"):
        Context(tmp_path).run(fetch, site.url)


def test_a_redirect_is_checked_like_the_first_address(tmp_path, site):
    with Loopback() as private:
        site.queued = [redirect(private.url)]
        with pytest.raises(InputError, match=f"{private.host} is not a public address"):
            allowing(tmp_path, site.host).run(fetch, site.url)
    assert not private.requests


@pytest.fixture
def looked_up(monkeypatch):
    """Every name leads to this machine, and is noted."""
    looked_up, real = [], socket.getaddrinfo

    def look_up(host, *arguments, **named):
        looked_up.append(host)
        return real("127.0.0.1", *arguments, **named)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return looked_up


def test_a_certificate_is_checked_against_the_name_and_not_the_address(tmp_path, looked_up, monkeypatch):
    authority, trusting, serving = trustme.CA(), ssl.create_default_context(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.configure_trust(trusting)
    authority.issue_cert("wiki.test").configure_cert(serving)
    monkeypatch.setattr(transport, "_certificates", lambda: trusting)
    with Loopback(lambda asked: Answer("private"), serving) as site:
        assert allowing(tmp_path, "wiki.test").run(fetch, f"https://wiki.test:{site.port}") == "private"
        with pytest.raises(RunError, match="certificate"):
            allowing(tmp_path, "other.test").run(fetch, f"https://other.test:{site.port}")


def test_a_page_is_read_in_the_encoding_that_it_declares(tmp_path, site):
    site.queued = [
        Answer('<meta charset="Shift_JIS"><p>日本語'.encode("shift_jis"), headers={"Content-Type": "text/html"})
    ]
    assert allowing(tmp_path, site.host).run(fetch, site.url) == "日本語"


def test_the_connection_goes_to_the_address_that_was_checked(tmp_path, site, looked_up, monkeypatch):
    with Loopback() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert allowing(tmp_path, "wiki.test").run(fetch, f"http://wiki.test:{site.port}/a?b=c") == "plain text"
    assert [host for host in looked_up if host != "127.0.0.1"] == ["wiki.test"]
    assert (site.requests[0].headers["Host"], site.requests[0].target) == (f"wiki.test:{site.port}", "/a?b=c")
    assert not proxy.requests


def test_a_page_becomes_markdown_with_whole_links(tmp_path, site):
    html = "<script>track()</script><nav>Menu</nav><form><h1>Café</h1><p>See <a href='b'>this</a>.</p></form>"
    headers = {"Content-Type": "text/html; charset=iso-8859-1", "Content-Encoding": "gzip"}
    site.queued = [redirect("/docs/a"), Answer(gzip.compress(html.encode("latin-1")), headers=headers)]
    assert allowing(tmp_path, site.host).run(fetch, site.url) == f"# Café\n\nSee [this]({site.url}/docs/b)."


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer("gone", 404), "404 Not Found"),
        (Answer(b"\x89PNG", headers={"Content-Type": "image/png"}), "image/png, not a page of text"),
        (Answer(gzip.compress(bytes(LARGEST_PAGE + 1)), headers={"Content-Encoding": "gzip"}), "limit of 5 MB"),
        (Answer(b"x", headers={"Content-Encoding": "gzip, gzip"}), "not asked for"),
        (Answer(b"short", headers={"Content-Length": 99}), "no answer from"),
        (redirect("/again"), "redirects more than 10 times"),
        (redirect("file:///notes.txt"), "not an http or https address"),
    ],
)
def test_a_bad_answer_names_its_cause(tmp_path, site, answer, cause):
    site.answer = lambda asked: answer
    with pytest.raises((InputError, RunError), match=cause):
        allowing(tmp_path, site.host).run(fetch, site.url)


def test_a_slow_page_is_given_up(tmp_path, site, monkeypatch):
    monkeypatch.setattr(fetching, "SECONDS", 0.05)
    site.answer = lambda asked: time.sleep(2) or Answer("late")
    with pytest.raises(RunError, match="took too long"):
        allowing(tmp_path, site.host).run(fetch, site.url)


@pytest.mark.parametrize("url", ["", "notes.md", "file:///notes.md", "http://", "http://[bad", "http://a:b@127.0.0.1/"])
def test_what_is_not_a_web_address_is_refused(tmp_path, looked_up, url):
    with pytest.raises(InputError, match="address"):
        Context(tmp_path).run(fetch, url)
    assert not looked_up
