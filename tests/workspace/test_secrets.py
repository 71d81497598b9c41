import json
import random
import string

import pytest

from promptc.workspace.secrets import redact
from tests.support.sample_files import GITHUB_TOKEN, private_key_lines


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


HEX = noise(64, "0123456789abcdef")


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("İİ {}.", GITHUB_TOKEN),
        ("line\\n{}", GITHUB_TOKEN),
        ("{}", "github_pat_" + noise(82)),
        ("id {},", "AKIA" + noise(16, string.ascii_uppercase + "234567")),
        ("OpenAI('{}')", "sk-proj-" + noise(120)),
        ("{}", "sk-ant-api03-" + noise(95)),
        ("?key={}&q=1", "AIza" + noise(35)),
        ("{}", "xoxb-1234567890-1234567890-" + noise(24)),
        ("{}", "sk_live_" + noise(24)),
        ("{}", "hf_" + noise(34)),
        ("{}", "glpat-" + noise(20)),
        ("{}", f"eyJ{noise(30)}.eyJ{noise(60)}.{noise(43)}"),
        ("postgres://app:{}@db/main", "hunter"),
        ("redis://:{}@cache:6379", "p@ss4word"),
        ("İ Authorization: Bearer {}", noise(40)),
        ("aws_secret_access_key = {}\n", noise(39) + "/"),
        ('"apiKey": "{}",', HEX[:32]),
        ('API_KEY: str = "{}"', noise(32)),
        ("AccountKey={};Suffix=core", noise(86) + "=="),
        ("Server=db;Password={};", "Tr0ub4dor"),
        ("<password>{}</password>", "Tr0ub4dor"),
        ("DB_PASSWORD={}\n", "summer_2024"),
        ("  password: {}\n", "hunter22"),
        ("password = '{}'", "Password123!"),
    ],
)
def test_a_credential_is_replaced_and_its_surroundings_stay(around, secret):
    text, lines = redact("first\n" + around.format(secret))
    kind = text.partition("<redacted:")[2].partition(">")[0]
    assert (text, lines) == ("first\n" + around.format(f"<redacted:{kind}>"), (2,))
    assert redact(text) == (text, ())


@pytest.mark.parametrize(
    "text",
    [
        f"commit {HEX[:40]}",
        f'hash = "sha256:{HEX}"',
        f'"integrity": "sha512-{noise(86)}=="',
        f'cache_key = "{HEX}"',
        '"js-tokens": "^4.0.0", "password": "^10.2.3", "basic-auth": "2.0.1-beta.1"',
        "token = get_token(request2)\npassword = settings.db_password2\nsecret = os.environ['SECRET']",
        "password: SecretStr\nnew_password: Base64Text\ntoken: OAuth2AccessTokenResponse",
        "password = args[0]\nif password == other1: pass\npassword=password1",
        "api_key = 'your-api-key-goes-here-123'\ntoken: ${{ secrets.GITHUB_TOKEN }}\nPASSWORD=$DB_PASS1",
        "postgres://user:password@localhost postgres://a:${PASS}@db https://host:8080/a@b",
        "AKIAIOSFODNN7EXAMPLE ghp_" + "x" * 36,
        "task-" + noise(40),
        "HEADER = '-----BEGIN RSA PRIVATE" + " KEY-----'\nFOOTER = '-----END RSA PRIVATE KEY-----'",
        "max_token = 4096000\nPWD=/home/user1/project",
    ],
)
def test_hashes_lock_files_and_ordinary_code_are_left_alone(text):
    assert redact(text) == (text, ())


@pytest.mark.parametrize(
    "spell",
    [
        "\n".join,
        lambda lines: "\n".join(lines[:-3]),
        lambda lines: "\n".join(f'    "{line}\\n" +' for line in lines),
        lambda lines: json.dumps({"private_key": "\n".join(lines)}),
    ],
)
def test_a_private_key_goes_whole_and_later_lines_keep_their_numbers(spell):
    key = private_key_lines()
    original = f"before\n{spell(key)}\nafter\n"
    text, lines = redact(original)
    assert not any(line in text for line in key[1:-1])
    assert (text.split("\n").index("after"), lines) == (original.split("\n").index("after"), (2,))
