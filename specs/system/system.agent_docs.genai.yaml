description: Adds agent_docs, which searches the workspace's documentation.
tools: agent_docs
