description: Adds agent_interpreter, which runs Python in a sandbox.
tools: agent_interpreter
