description: Adds agent_fs, which reads the workspace's files.
tools: agent_fs
