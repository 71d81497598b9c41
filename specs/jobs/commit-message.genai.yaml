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
    system: >-
      Your answer becomes a git commit message. Its first line has at most 72 characters. Only a large change gets a
      body, after a blank line.
    prompt: |
      {{ def("CHANGES", changes, flex=1) }}
      What do the changes above do? Open with one short sentence that starts with a verb such as Add, Fix or Change.
text: "{{ message.bare }}"
