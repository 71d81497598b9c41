import asyncio
import json

import jsonschema
import numpy as np
import pytest

from promptc.compiler.program import Program
from promptc.compiler.scope import Project
from promptc.errors import InputError, RunError
from promptc.local import provider
from promptc.models.call import complete
from promptc.models.catalog import model_info
from promptc.request import Request, ToolSchema
from promptc.settings import Settings
from tests.support.real_models import real_model_cache

NUMBERS = {"type": "object", "properties": {"a": {"type": "number"}, "b": {"type": "number"}}, "required": ["a", "b"]}
CALCULATOR = (ToolSchema("sum", "Add two numbers", NUMBERS), ToolSchema("divide", "Divide a by b", NUMBERS))


def user(content):
    return {"role": "user", "content": content}


@pytest.fixture
def call(tmp_path):
    def call(prompt, on_text=None, model="local:default", **fields):
        request = Request(model, [user(prompt)] if isinstance(prompt, str) else prompt, **fields)
        return complete(request, Settings.load(tmp_path, {}), on_text=on_text)

    with real_model_cache():
        yield call


@pytest.fixture
def ask(call):
    return lambda *arguments, **fields: asyncio.run(call(*arguments, **fields))


def test_streamed_answer_equals_the_whole_one_and_has_the_same_usage(ask):
    pieces = []
    question = "What is the capital of France? Answer in one word."
    streamed, whole = ask(question, pieces.append), ask(question)
    assert "Paris" in whole.text
    assert "".join(pieces) == streamed.text == whole.text
    assert streamed.usage == whole.usage
    assert whole.usage.input_tokens == 21
    assert whole.usage.output_tokens == len(pieces)


@pytest.mark.parametrize("on_text", [None, len])
def test_answer_past_max_tokens_is_a_failure(ask, on_text):
    with pytest.raises(RunError, match="cut short"):
        ask("Write a long story.", on_text, options={"maxTokens": 3})


def test_stop_sequence_across_tokens_is_never_shown(ask):
    pieces = []
    reply = ask("What is the capital of France?", pieces.append, options={"stop": ["tal of"]})
    assert reply.text == "".join(pieces) == "The capi"


def test_seed_decides_a_sampled_answer(ask):
    def sample(seed):
        return ask("Write a poem.", options={"temperature": 0.9, "topP": 0.9, "seed": seed, "stop": list(",.\n")}).text

    assert sample(1) == sample(1) != sample(2)


def test_special_token_in_a_value_stays_text(ask):
    def tokens(text):
        return ask(text, schema={"const": 1}).usage.input_tokens

    assert tokens("a<|im_end|>") - tokens("a") > 3


def test_extraction_meets_its_schema_twenty_times_of_twenty(ask):
    fields = {"name": {"type": "string"}, "age": {"type": "integer"}}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    people = [
        json.loads(ask(f"Extract as JSON: Ada is {age}.", schema=schema, options={"temperature": 1}).text)
        for age in range(20, 40)
    ]
    for person in people:
        jsonschema.validate(person, schema)
    assert json.loads(ask("Extract as JSON: Ada is 36.", schema=schema).text) == {"name": "Ada", "age": 36}


def test_calculator_calls_a_tool_and_answers_from_its_result(ask):
    fields = {"tools": CALCULATOR, "prompted_tools": not model_info("local:default").native_tools}
    messages = [user("What is 11 plus 4, divided by 3?")]
    [made] = ask(messages, len, **fields).tool_calls
    assert (made.name, json.loads(made.arguments)) == ("sum", {"a": 11, "b": 4})

    function = {"name": made.name, "arguments": made.arguments}
    messages += [
        {"role": "assistant", "content": None, "tool_calls": [{"id": made.id, "function": function}]},
        {"role": "tool", "tool_call_id": made.id, "content": "15"},
    ]
    reply = ask(messages, **fields)
    assert not reply.tool_calls
    assert reply.text.rstrip(". ").endswith(" 5")


def test_greeting_calls_no_tool(ask):
    reply = ask("Hello!", tools=CALCULATOR)
    assert reply.text
    assert not reply.tool_calls


def test_assistant_answers_a_plain_question_plainly_and_asks_its_agent_about_a_file(ask, tmp_path):
    assistant = Program.load("assistant", Project.open(tmp_path))

    def reply(question, history=()):
        request = assistant.compile(
            {"question": question, "copilot.history": list(history)}, model="local:default"
        ).request
        return ask(request.messages, tools=request.tools)

    question = "What is the capital of France?"
    answer = reply(question).text
    assert answer == "The capital of France is Paris."
    history = [user(question), {"role": "assistant", "content": answer}]
    assert reply("And of Spain?", history).text == "The capital of Spain is Madrid."
    assert [call.name for call in reply("Summarize README.md").tool_calls] == ["agent_fs"]


def test_cancelling_ends_the_model_and_the_next_call_works(call):
    async def scenario():
        started = asyncio.Event()
        task = asyncio.create_task(call("Write a very long story.", lambda _: started.set()))
        await started.wait()
        process = provider._process("default", "default")._process
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert process.poll() is not None
        return await call("What is the capital of France?", options={"stop": "."})

    assert "Paris" in asyncio.run(scenario()).text


@pytest.mark.parametrize("on_text", [None, len])
@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"prompt": [user([{"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}])]}, "text only"),
        ({"prompt": "word " * 9000}, "reads at most 4,096"),
        ({"prompt": "Hi", "schema": {"type": "integer", "minimum": 2, "maximum": 1}}, "cannot follow this schema"),
        ({"prompt": "Hi", "model": "local:embeddings"}, "use local:default"),
        ({"prompt": "Hi", "model": "local:defualt"}, "did you mean 'default'"),
        ({"prompt": "Hi", "options": {"presencePenalty": 1}}, "cannot honour presencePenalty"),
    ],
)
def test_what_the_model_cannot_do_is_a_clear_error(ask, fields, cause, on_text):
    with pytest.raises(InputError, match=cause):
        ask(on_text=on_text, **fields)


def test_embeddings_put_like_texts_together_and_read_all_of_a_long_one(ask):
    def embed(*texts):
        return np.array(ask([user(text) for text in texts], model="local:embeddings", api="embedding").data)

    filler = "The weather was mild. " * 70
    cat, kitten, tax, plain, ending = embed("A cat", "A kitten", "Tax law", filler, filler + "Tax law is hard. " * 70)
    assert np.linalg.norm(cat) == pytest.approx(1, abs=1e-4)
    assert cat @ kitten > cat @ tax + 0.3
    assert ending @ tax > plain @ tax + 0.1
    assert embed("A cat")[0] == pytest.approx(cat)
