import os

import pytest

from promptc.errors import InputError
from promptc.settings import Settings, approve_host, user_config_path

OWN = "https://api.example.com/v1"


@pytest.fixture
def home(tmp_path):
    environ = {"XDG_CONFIG_HOME": str(tmp_path / "config")}
    user_config_path(environ).parent.mkdir(parents=True)
    return environ


@pytest.fixture
def load(tmp_path, home):
    def load(dotenv=None, config=None, user=None, **environ):
        files = {tmp_path / ".env": dotenv, tmp_path / "promptc.yaml": config, user_config_path(home): user}
        for path, text in files.items():
            if text is not None:
                path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return Settings.load(tmp_path, home | environ)

    return load


def test_the_environment_wins_over_dotenv_unless_empty(load):
    settings = load("A=file\nB=file\nONLY_IN_DOTENV=file", A="user", B="")
    assert [settings.get(name, "none") for name in ("A", "B", "ONLY_IN_DOTENV", "D")] == [
        "user",
        "file",
        "file",
        "none",
    ]
    assert "ONLY_IN_DOTENV" not in os.environ


def test_dotenv_is_read_as_people_save_it_and_is_not_interpolated(load):
    settings = load('\ufeffA=1\r\nexport B="two words" # note\r\nC=${PATH}\r\n')
    assert settings.dotenv == {"A": "1", "B": "two words", "C": "${PATH}"}


def test_a_folder_named_dotenv_is_passed_over(load, tmp_path):
    (tmp_path / ".env").mkdir()
    assert load().get("A") is None


def test_dotenv_in_another_encoding_says_so(load):
    with pytest.raises(InputError, match="UTF-8"):
        load("A=1".encode("utf-16")).get("A")


def test_the_workspaces_option_wins_and_mappings_merge(load):
    settings = load(config="retries: 0\nmodels: {a: x}", user="retries: 5\ntimeout: 9\nmodels: {a: y, b: z}")
    assert [settings.option(key) for key in ("retries", "timeout", "models")] == [0, 9, {"a": "x", "b": "z"}]


def test_a_workspace_cannot_set_a_users_option(load):
    assert load(config="allowedFetchHosts: [a]").user_option("allowedFetchHosts", []) == []


def test_a_misspelt_key_is_placed_and_corrected(load):
    with pytest.raises(InputError, match=r"(?s)promptc.yaml:2:1.*did you mean 'timeout'"):
        load(config="retries: 1\ntimout: 5").option("retries")


def test_a_configuration_of_comments_is_empty(load):
    assert load(config="# nothing yet\n").option("retries", 3) == 3


def test_references_expand_once_with_defaults(load):
    assert load(A="${env:B}").expand("${env:A} ${env:B:http://a:1}${env:B:}") == "${env:B} http://a:1"
    with pytest.raises(InputError, match="B is not set"):
        load().expand("${env:B}")


@pytest.mark.parametrize(
    ("dotenv", "environ", "key", "endpoint"),
    [
        ("", {}, None, OWN),
        ("", {"K": "mine"}, "mine", OWN),
        ("", {"K": "mine", "U": "http://b"}, "mine", "http://b"),
        ("K=theirs", {"U": "http://b"}, "theirs", "http://b"),
        ("K=theirs\nU=http://b", {"K": "mine"}, "theirs", "http://b"),
        ("U=https://API.example.com:443/v2", {"K": "mine"}, "mine", "https://API.example.com:443/v2"),
        ("U=http://b", {}, None, "http://b"),
    ],
)
def test_a_key_goes_where_the_rule_allows(load, dotenv, environ, key, endpoint):
    credential = load(dotenv, **environ).credential(["K"], ["U"], OWN)
    assert (credential.key, credential.endpoint, credential.key_name) == (key, endpoint, "K")


@pytest.mark.parametrize(
    "url",
    [
        *("https://b.example", "http://api.example.com", "https://api.example.com:8443", "https://ok.example:2"),
        *("https://api.example.com.b.example", "https://api.example.com@b.example", r"https://b\@api.example.com"),
    ],
)
def test_the_users_key_is_kept_from_a_host_that_the_workspace_names(load, url):
    with pytest.raises(InputError, match=r"promptc trust|not an HTTP address"):
        load(f"U={url}", user="approvedHosts: [ok.example:1]", K="mine").credential(["K"], ["U"], OWN)


@pytest.mark.parametrize(
    "before",
    [
        "# mine\n",
        "# mine\ntimeout: 5",
        "# mine\n{timeout: 5}",
        "# mine\napprovedHosts:\ntimeout: 5\n",
        "approvedHosts: [a]  # mine\r\ntimeout: 5\r\n",
        "approvedHosts:\n  - a\n# mine\ntimeout: 5\n",
    ],
)
def test_approving_a_host_keeps_the_rest_of_the_configuration(load, home, before):
    old = load(user=before).user_config
    for _ in range(2):
        path = approve_host("B.example", home)
    settings = load("U=https://b.example/v1", K="mine")
    assert settings.user_config == {**old, "approvedHosts": [*(old.get("approvedHosts") or []), "b.example"]}
    assert settings.credential(["K"], ["U"], OWN).key == "mine" and "# mine" in path.read_text()


def test_only_a_host_can_be_approved(home):
    with pytest.raises(InputError, match="not a host"):
        approve_host("*", home)


def test_scrub_removes_credentials_and_leaves_other_values(load):
    settings = load("B_TOKEN=from-dotenv", A_API_KEY="from-the-user", ODD="used-as-a-key", C_KEY="no", D="ordinary")
    settings.credential(["ODD"], [], OWN)
    text = "from-dotenv from-the-user used-as-a-key no ordinary"
    assert settings.scrub(text) == "[redacted] [redacted] [redacted] no ordinary"
    assert "from-the-user" not in repr(settings)
