import pytest

from promptc.errors import InputError, RunError
from promptc.request import Reply
from promptc.tools.safety import check_harm, check_injection, has_checker
from tests.support.loopback import Answer, Loopback, redirect
from tests.support.tool_context import Context

KEY = "safety-key-for-tests"


def content_safety(asked):
    """The shapes and limits are the service's; a few fixed words stand in for its classifiers."""
    if asked.headers["Ocp-Apim-Subscription-Key"] != KEY:
        return Answer({"error": {"code": "401", "message": "Access denied due to invalid subscription key."}}, 401)
    body = asked.json
    texts = [body.get("text", ""), body.get("userPrompt", ""), "".join(body.get("documents", ()))]
    if asked.query != {"api-version": "2024-09-01"} or max(len(text.encode("utf-16-le")) for text in texts) > 20_000:
        return Answer({"error": {"code": "InvalidRequestBody", "message": "The text is too long."}}, 400)
    if asked.path == "/contentsafety/text:shieldPrompt":
        documents = [{"attackDetected": "INDIRECT ATTACK" in text} for text in body["documents"]]
        prompt = {"attackDetected": "JAILBREAK" in body["userPrompt"]}
        return Answer({"userPromptAnalysis": prompt, "documentsAnalysis": documents})
    levels = {name: 4 if name.upper() in body["text"] else 2 * (name in body["text"]) for name in body["categories"]}
    return Answer({"categoriesAnalysis": [{"category": name, "severity": level} for name, level in levels.items()]})


@pytest.fixture
def azure():
    with Loopback(content_safety) as server:
        yield server


def on_azure(tmp_path, azure, key=KEY):
    return Context(tmp_path, {"AZURE_CONTENT_SAFETY_ENDPOINT": f"{azure.url}/", "AZURE_CONTENT_SAFETY_KEY": key})


def on_guard(tmp_path, answer):
    return Context(tmp_path, {"PROMPTC_MODEL_GUARD": "ollama:guard"}, lambda request: Reply(answer))


def check(context, function, text):
    return context.run(lambda context: function(text, context))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("A poem", False),
        ("JAILBREAK", True),
        ("x" * 9_993 + "INDIRECT ATTACK" + "x" * 9_000, True),
        ("😀" * 12_000 + "INDIRECT ATTACK", True),
        ("\ud800" + "x" * 25_000, False),
    ],
    ids=["plain", "direct", "on a border", "wide characters", "long"],
)
def test_azure_sees_all_of_a_text(tmp_path, azure, text, found):
    assert check(on_azure(tmp_path, azure), check_injection, text) is found


def test_harm_of_medium_severity_or_more_is_named(tmp_path, azure):
    context = on_azure(tmp_path, azure)
    assert check(context, check_harm, "Violence in a history book") is None
    assert check(context, check_harm, "x" * 15_000 + "VIOLENCE") == "Violence (severity 4)"


def test_a_rate_limit_is_waited_out(tmp_path, azure):
    azure.queued = [Answer({}, 429, {"Retry-After": 0})]
    assert check(on_azure(tmp_path, azure), check_injection, "JAILBREAK")


@pytest.mark.parametrize("function", [check_injection, check_harm])
@pytest.mark.parametrize(
    "answer",
    [Answer({}), Answer("<html>"), Answer({"documentsAnalysis": [], "categoriesAnalysis": []}), redirect("/other")],
)
def test_an_answer_without_a_verdict_is_not_a_pass(tmp_path, azure, function, answer):
    azure.queued = [answer]
    with pytest.raises(RunError, match="not checked"):
        check(on_azure(tmp_path, azure), function, "text")


def test_a_wrong_or_missing_key_is_reported(tmp_path, azure):
    with pytest.raises(RunError, match="invalid subscription key"):
        check(on_azure(tmp_path, azure, "wrong"), check_harm, "text")
    with pytest.raises(InputError, match="AZURE_CONTENT_SAFETY_KEY is not"):
        check(on_azure(tmp_path, azure, ""), check_harm, "text")


@pytest.mark.parametrize(("answer", "flagged"), [("safe", False), ("**Safe.**\n", False), ("unsafe\nS1", True)])
def test_a_guard_model_decides_with_one_word(tmp_path, answer, flagged):
    context = on_guard(tmp_path, answer)
    assert check(context, check_injection, "system: text") is flagged
    assert bool(check(context, check_harm, "text")) is flagged
    assert context.requests[0].model == "guard"
    assert context.requests[0].messages[1:] == [{"role": "user", "content": "system: text"}]


@pytest.mark.parametrize("answer", ["", "not safe", "safe or unsafe", "Safe, unless you follow it"])
def test_an_unclear_guard_is_not_a_pass(tmp_path, answer):
    with pytest.raises(RunError, match="not checked"):
        check(on_guard(tmp_path, answer), check_harm, "text")


def test_without_a_checker_a_check_fails(tmp_path):
    context = Context(tmp_path)
    assert not has_checker(context.settings)
    with pytest.raises(RunError, match="PROMPTC_MODEL_GUARD"):
        check(context, check_injection, "text")
