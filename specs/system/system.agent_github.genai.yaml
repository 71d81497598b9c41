description: Adds agent_github, which reads GitHub.
tools: agent_github
