title: Assistant
description: Answers questions about the workspace, with agents for files, git, GitHub, code, docs and the web.
group: chat
flexTokens: 20000
parameters:
  question: {type: string, description: What to ask.}
  copilot.history: {type: array, default: [], description: 'Earlier messages, each with role and content.'}
  copilot.editor: {type: string, default: '', description: The text of the open file.}
  copilot.editorPath: {type: string, default: '', description: The path of the open file.}
  copilot.selection: {type: string, default: '', description: The selected text.}
system:
  - system.assistant
  - system.safety_harmful_content
  - system.safety_jailbreak
  - system.safety_protected_material
  - system.safety_validate_harmful_content
  - system.files
  - system.diff
  - system.diagrams
  - system.annotations
  - system.git_info
  - system.github_info
  - system.agent_fs
  - system.agent_git
  - system.agent_github
  - system.agent_interpreter
  - system.agent_docs
  - system.agent_web
  - system.vision_ask_image
prompt: |
  {% if files or vars["copilot.editor"] or vars["copilot.selection"] -%}
  Answer QUESTION. Any other block is context, so call an agent only for what none of them holds.
  HISTORY is the chat so far, FILE is attached, and SELECTION is the marked part of EDITOR, the open file
  {%- if vars["copilot.editorPath"] %} {{ vars["copilot.editorPath"] }}{% endif %}.
  {%- endif %}

  {# A turn is a question and its answer, so ten turns are twenty messages. -#}
  {{ defData("HISTORY", vars["copilot.history"][-20:], format="yaml", flex=1, keep="tail", ignoreEmpty=true) }}
  {{ def("FILE", files, flex=1, ignoreEmpty=true, detectPromptInjection="available") }}
  {{ def("EDITOR", vars["copilot.editor"], flex=4, ignoreEmpty=true, detectPromptInjection="available") }}
  {{ def("SELECTION", vars["copilot.selection"], flex=5, ignoreEmpty=true, detectPromptInjection="available") }}
  {{ def("QUESTION", question, detectPromptInjection="available") }}
