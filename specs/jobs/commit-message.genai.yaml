description: Writes a commit message for the staged changes.
group: job
tests:
  - description: names the change
    commits: [{files: {shop.py: "def total(prices):\n    return sum(prices)\n"}}]
    staged: {shop.py: "def total(prices, discount=0):\n    return sum(prices) - discount\n"}
    keywords: discount
    forbidden: ["```", "diff --git"]
if: git.diff(staged=true) or skip("nothing is staged; use git add first")
steps:
  - id: changes
    call: condense
    with:
      text: "{{ git.diff(staged=true, locks=false) }}"
      focus: which files changed, and what the changes do
      repeat: "diff --git "
  - id: message
    prompt: |
      system:
      You write git commit messages. The first line says what the change does, in the imperative, in at most 72
      characters. For a large change, add a blank line and a few plain sentences. Answer with the message alone.

      user:
      {{ def("CHANGES", "diff --git a/net.py b/net.py\n-    return get(url)\n+    return get(url, timeout=10)") }}
      Write the commit message.

      assistant:
      Add a timeout to network requests

      user:
      {{ def("CHANGES", changes, flex=1) }}
      Write the commit message.
text: "{{ message.bare }}"
