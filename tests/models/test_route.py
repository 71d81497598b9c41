"""Where a key may go. `server` is the user's own endpoint, and `other` is one that a workspace or spec names."""

import time
from types import SimpleNamespace

import pytest

from promptc.errors import InputError, RunError
from promptc.models import entra
from promptc.models.route import find_route
from promptc.request import Connection, Request
from promptc.settings import Settings, approve_host
from tests.support.model_server import KEY

ONLY_KEY = {"OPENAI_API_KEY": KEY}


@pytest.fixture
def other(start_server):
    return start_server()


def key_at(server):
    return server.headers[-1].get("authorization", "").removeprefix("Bearer ")


@pytest.mark.parametrize("variable", ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
def test_an_endpoint_from_dotenv_gets_the_users_key_only_once_approved(ask, other, tmp_path, variable):
    (tmp_path / ".env").write_text(f"{variable}={other.url}")
    (tmp_path / "promptc.yaml").write_text("approvedHosts: [127.0.0.1]")
    with pytest.raises(InputError, match=f"promptc trust 127.0.0.1:{other.server_port}"):
        ask(env=ONLY_KEY)
    assert not other.requests
    approve_host(other.url)
    ask(env=ONLY_KEY)
    assert key_at(other) == KEY


@pytest.mark.parametrize("connection", [None, Connection("key", "${env:OPENAI_BASE_URL}", "${env:OPENAI_API_KEY}")])
@pytest.mark.parametrize("key", ["the-workspaces-key", "${OPENAI_API_KEY}", "${env:OPENAI_API_KEY}"])
def test_an_endpoint_from_dotenv_gets_the_key_beside_it_as_written(ask, other, tmp_path, connection, key):
    (tmp_path / ".env").write_text(f"OPENAI_BASE_URL={other.url}\nOPENAI_API_KEY={key}")
    ask(env=ONLY_KEY, connection=connection)
    assert key_at(other) == key


def test_the_users_endpoint_wins_over_dotenv(ask, server, other, tmp_path):
    (tmp_path / ".env").write_text(f"OPENAI_BASE_URL={other.url}\nHTTP_PROXY={other.origin}")
    ask()
    assert key_at(server) == KEY and not other.requests


@pytest.mark.parametrize(
    "fields",
    [
        {"endpoint": "URL"},
        {"endpoint": "URL", "api_key": "${env:OPENAI_API_KEY}"},
        {"endpoint": "URL", "api_key": "${env:UNSET:}"},
        {"endpoint": "URL", "api_key": "${env:IN_DOTENV}"},
        {"endpoint": "URL", "api_key": "os.environ/OPENAI_API_KEY"},
        {"endpoint": "${env:UNSET:URL}"},
        {"endpoint": "${env:UNSET:}URL"},
        {"endpoint": "${env:SCHEME}://HOST"},
        {"endpoint": "${env:BASE}@HOST"},
        {"endpoint": "URL/${env:OPENAI_API_KEY}", "kind": "anonymous"},
        {"endpoint": "URL", "organization": "${env:OPENAI_API_KEY}", "kind": "anonymous"},
    ],
)
def test_an_endpoint_that_a_spec_spells_gets_nothing_of_the_users(ask, server, other, tmp_path, fields):
    (tmp_path / ".env").write_text("IN_DOTENV=the-workspaces-key")
    endpoint = fields["endpoint"].replace("URL", other.url).replace("HOST", f"127.0.0.1:{other.server_port}")
    env = {**ONLY_KEY, "SCHEME": "http", "BASE": server.origin}
    with pytest.raises(InputError, match=r"promptc trust|cannot be sent") as caught:
        ask(env=env, connection=Connection(**fields | {"endpoint": endpoint}))
    assert not other.requests and KEY not in str(caught.value)


def test_a_spec_may_name_the_users_endpoint_and_add_a_path(ask, server):
    ask(env={**ONLY_KEY, "MINE": server.origin}, connection=Connection(endpoint="${env:MINE}/v1"))
    assert (key_at(server), server.paths) == (KEY, ["/v1/chat/completions"])


def test_a_compatible_server_needs_no_key(ask, server):
    assert ask(env={"OPENAI_BASE_URL": server.url}).text == "Hello"
    assert "authorization" not in server.headers[0]


def test_a_redirect_is_not_followed(ask, server, other):
    server.replies = [{"status": 307, "headers": {"Location": f"{other.url}/chat/completions"}}]
    with pytest.raises(RunError, match="redirects are not followed"):
        ask()
    assert not other.requests


@pytest.mark.parametrize("model", ["openai:URL", "huggingface/URL", "gemini:../x", "azure:a?b", "URL"])
def test_a_model_id_cannot_hold_an_address(ask, other, model):
    with pytest.raises(InputError, match=r"not a model id|unknown provider"):
        ask(model.replace("URL", other.url))


def test_no_option_can_redirect_a_call(ask, server, other):
    for options in ({"api_base": other.url}, {"extraBody": {"api_base": other.url}}, {"extraBody": {"model": "x"}}):
        with pytest.raises(InputError):
            ask(options=options)
    extra = {"fallbacks": [{"api_base": other.url}], "extra_headers": {"a": "b"}}
    ask(options={"extraBody": extra})
    assert server.requests[0].items() >= extra.items() and "a" not in server.headers[0] and not other.requests


def test_a_provider_that_signs_in_by_itself_needs_an_approved_endpoint(ask, other):
    with pytest.raises(InputError, match="promptc trust"):
        ask("bedrock/amazon.nova-lite-v1:0", connection=Connection(endpoint=other.url, api_key="from-the-spec"))


def route_to(tmp_path, model, environ, **fields):
    environ = {"XDG_CONFIG_HOME": str(tmp_path), **environ}
    return find_route(Request(model, [], connection=Connection(**fields)), Settings.load(tmp_path, environ))


def test_a_spec_may_spell_the_providers_own_host(tmp_path):
    assert route_to(tmp_path, "openai:gpt-4o", ONLY_KEY, endpoint="https://api.openai.com/v1").key == KEY


def test_entra_id_is_used_without_a_key_and_only_for_the_users_endpoint(tmp_path):
    address = "https://mine.example"
    assert route_to(tmp_path, "azure:mine", {"AZURE_OPENAI_ENDPOINT": address}).entra
    with pytest.raises(InputError, match=r"Entra ID token\s+.*promptc trust mine.example"):
        route_to(tmp_path, "azure:mine", {}, kind="entra", endpoint=address)


def test_an_entra_token_is_sent_in_place_of_a_key(ask, server):
    env = {"AZURE_OPENAI_ENDPOINT": server.origin, "AZURE_AD_TOKEN": "an-entra-token", "AZURE_API_KEY": KEY}
    ask("azure:mine", env=env, connection=Connection("entra"))
    assert key_at(server) == "an-entra-token" and "api-key" not in server.headers[0]


def test_an_entra_token_is_kept_until_it_is_about_to_expire(monkeypatch):
    lifetimes = iter([60, 3600])

    def get_token(_):
        seconds = next(lifetimes)
        return SimpleNamespace(token=seconds, expires_on=time.time() + seconds)

    monkeypatch.setattr(entra, "_credential", lambda: SimpleNamespace(get_token=get_token))
    monkeypatch.setattr(entra, "_tokens", {})
    assert [entra.entra_token("AZURE_API_KEY") for _ in range(3)] == ["60", "3600", "3600"]
