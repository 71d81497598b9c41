"""One small prompt, as each contender spells it."""

import json

MODEL = "gpt-4o-mini"
SYSTEM = "You are a concise assistant."
QUESTION = "Answer this question: "


def small_prompt(url: str) -> dict[str, str]:
    body = f"system:\n{SYSTEM}\n\nuser:\n{QUESTION}{{{{question}}}}\n"
    return {
        "ask.genai.yaml": f"---\nmodel: openai:{MODEL}\nsystem: []\n"
        f"parameters:\n  question: {{type: string}}\n---\n{body}",
        "v1.prompty": f"---\nname: ask\nmodel:\n  api: chat\ninputs:\n  question: {{type: string}}\n---\n{body}",
        "v2.prompty": _prompty(f"{{kind: key, endpoint: '{url}', apiKey: sk-benchmark}}", body),
        "shared.prompty": _prompty("{kind: reference, name: shared}", body),
        "ask.prompt": f'---\nmodel: {MODEL}\ninput:\n  schema:\n    question: string\n---\n{{{{role "system"}}}}\n'
        f'{SYSTEM}\n{{{{role "user"}}}}\n{QUESTION}{{{{question}}}}\n',
        "llm.yaml": f"model: {MODEL}\nsystem: {SYSTEM}\nprompt: '{QUESTION}$question'\n",
        "genaisrc/ask.genai.mjs": f'script({{model: "openai:{MODEL}", system: [], parameters: {{question: ""}}}})\n'
        f'$`{SYSTEM}`.role("system")\n$`{QUESTION}${{env.vars.question}}`\n',
        "messages.json": json.dumps(
            [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION + "{{question}}"}]
        ),
    }


def _prompty(connection: str, body: str) -> str:
    model = f"model:\n  id: {MODEL}\n  provider: openai\n  apiType: chat\n  connection: {connection}\n"
    return f"---\nname: ask\n{model}inputs:\n  - {{name: question, kind: string}}\n---\n{body}"
