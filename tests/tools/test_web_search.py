import pytest

from promptc.errors import InputError, RunError
from promptc.tools.web_search import search
from tests.support.loopback import Answer, Loopback
from tests.support.tool_context import Context

KEY = "search-key-for-tests"
PAGES = [{"title": f"Page {n}", "url": f"https://site.test/{n}", "snippet": f"About {n}"} for n in range(8)]


def pages(text_field):
    return [{"title": page["title"], "url": page["url"], text_field: page["snippet"]} for page in PAGES]


def tavily(asked):
    if (asked.method, asked.path, asked.headers["Authorization"]) != ("POST", "/search", f"Bearer {KEY}"):
        return Answer({"detail": {"error": "Unauthorized: missing or invalid API key."}}, 401)
    return Answer({"query": asked.json["query"], "results": pages("content")[: asked.json["max_results"]]})


def brave(asked):
    if asked.headers["X-Subscription-Token"] != KEY:
        return Answer({"type": "ErrorResponse", "error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422)
    return Answer({"type": "search", "web": {"results": pages("description")[: int(asked.query["count"])]}})


def searxng(asked):
    if (asked.path, asked.query.get("format")) != ("/search", "json"):
        return Answer("<html>")
    return Answer({"query": asked.query["q"], "results": pages("content")})


def context_for(service, server, tmp_path):
    name = service.__name__.upper()
    return Context(
        tmp_path, {f"{name}_API_BASE": server.url} | ({} if service is searxng else {f"{name}_API_KEY": KEY})
    )


@pytest.mark.parametrize("service", [tavily, brave, searxng])
def test_each_service_gives_the_pages_asked_for(tmp_path, service):
    with Loopback(service) as server:
        assert context_for(service, server, tmp_path).run(search, "a & b", 3) == PAGES[:3]
    [asked] = server.requests
    assert (asked.query.get("q") or asked.json["query"]) == "a & b"


@pytest.mark.parametrize("service", [tavily, brave, searxng])
@pytest.mark.parametrize("status", [401, 429, 500])
def test_a_refusal_is_an_error_and_not_an_empty_list(tmp_path, capsys, service, status):
    refusing = Loopback(lambda asked: Answer({"error": f"refused {asked.headers['Authorization']}"}, status))
    with refusing, pytest.raises(RunError, match=f"the {service.__name__} search failed") as raised:
        context_for(service, refusing, tmp_path).run(search, "a")
    assert KEY not in str(raised.value)
    assert capsys.readouterr().out == ""


def test_a_searxng_server_without_json_says_what_to_turn_on(tmp_path):
    with Loopback(lambda asked: Answer("Forbidden", 403)) as server, pytest.raises(RunError, match=r"search\.formats"):
        context_for(searxng, server, tmp_path).run(search, "a")


def test_without_a_service_the_variables_are_named(tmp_path):
    with pytest.raises(InputError, match="TAVILY_API_KEY, BRAVE_API_KEY, SEARXNG_API_BASE"):
        Context(tmp_path).run(search, "a")


def test_the_users_key_does_not_go_to_an_endpoint_from_the_workspace(tmp_path):
    with Loopback(tavily) as server, pytest.raises(InputError, match="not approved"):
        (tmp_path / ".env").write_text(f"TAVILY_API_BASE={server.url}")
        Context(tmp_path, {"TAVILY_API_KEY": KEY}).run(search, "a")
    assert not server.requests
