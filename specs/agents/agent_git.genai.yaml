description: An agent that answers questions on the local git repository, such as its branches, commits, tags and changes.
group: agent
parameters:
  query: {type: string, description: 'What to find out or do. The agent sees nothing else, so give every detail.'}
system: [system.agent, system.git_info]
tools:
  - git_branch_list
  - git_branch_current
  - git_branch_default
  - git_status
  - git_list_commits
  - git_diff
  - git_last_tag
prompt: |
  Answer QUERY from the local git repository, which you can read but not change.
  Narrow a large diff to some paths, and name commits by hash.

  {{ def("QUERY", query) }}
