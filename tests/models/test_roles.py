import pytest

import promptc


@pytest.mark.parametrize("name", ["openai:gpt-4o", "openai:o3", "openai:house-model", "azure:ours", "azure:o3"])
def test_every_role_is_sent_as_compile_showed_it(folder, server, name):
    connection = f"{{endpoint: '{server.url}', apiKey: a-key}}"
    body = "system:\\nA\\nuser[name=Bo]:\\nB\\nassistant:\\nC\\ndeveloper:\\nD\\nuser:\\nE"
    plan = folder.compile(f'model: {name}\nconnection: {connection}\nprompt: "{body}"')
    promptc.run(plan)
    assert server.requests[0]["messages"] == plan.messages
