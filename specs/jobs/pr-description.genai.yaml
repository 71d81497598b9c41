description: Describes the changes since a base branch, for a pull request.
group: job
parameters:
  base: {type: string, default: "", description: What to compare with. The default branch unless given.}
tests:
  - description: names the change
    commits:
      - files: {shop.py: "def total(prices):\n    return sum(prices)\n"}
      - branch: change
        message: Allow a discount
        files: {shop.py: "def total(prices, discount=0):\n    return sum(prices) - discount\n"}
    keywords: discount
    forbidden: diff --git
if: git.diff(base or git.default_branch()) or skip("nothing has changed since " ~ (base or git.default_branch()))
steps:
  - id: changes
    call: condense
    with:
      text: "{{ git.diff(base or git.default_branch(), locks=false) }}"
      focus: which files changed, and what the changes do
      repeat: "diff --git "
  - id: description
    prompt: |
      {% set subjects = git.log(base or git.default_branch(), count=50) | map(attribute="subject") | join("\n") -%}
      {{ def("COMMITS", subjects, ignoreEmpty=true, flex=1) }}
      {{ def("CHANGES", changes, flex=4) }}
      Describe these changes for a pull request, in Markdown with no title. Say in a sentence or two what they do,
      then list the ones that a reviewer should know of. Claim no test or reason that you cannot see.
text: "{{ description.bare }}"
