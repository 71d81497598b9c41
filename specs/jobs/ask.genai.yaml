description: Answers a question from the given files or the repository's documents, by search, and cites them.
group: job
parameters:
  question: {type: string, minLength: 1}
  count: {type: integer, minimum: 1, maximum: 100, default: 6, description: How many passages the model reads.}
tests:
  - description: answers and cites the file
    workspace:
      docs/server.md: The server listens on port 8421.
      docs/style.md: Lines hold at most 120 characters.
    vars: {question: "Which port does the server listen on?"}
    keywords: ["8421", docs/server.md]
if: found.data or skip("no document has any word of the question")
steps:
  - id: found
    call: retrieval_fuzz_search
    with:
      query: "{{ question }}"
      glob: "{{ files | map('string') | list or '**/*.{md,mdx,rst,txt,pdf,docx}' }}"
      count: "{{ count }}"
  - id: answer
    system: Answer from the passages alone, and name the files that you rely on. If they do not tell, say so.
    prompt: |
      {% for passage in found.data | reverse -%}
      {{ def(passage.path, passage.content, flex=1) }}
      {% endfor %}
      Answer briefly from the passages above: {{ question }}
text: |
  {{ answer.text | trim }}

  Passages read:
  {% for passage in found.data -%}
  - {{ passage.path }}:{{ passage.line }}-{{ passage.endLine }}
  {% endfor -%}
