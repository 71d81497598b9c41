description: Adds agent_web, which searches the web.
tools: agent_web
