description: Adds agent_git, which reads the git repository.
tools: agent_git
