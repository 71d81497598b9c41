description: An agent that searches the web and reads public pages.
group: agent
parameters:
  query: {type: string, description: 'What to find out or do. The agent sees nothing else, so give every detail.'}
system: [system.agent]
tools:
  - retrieval_web_search
  - fetch
prompt: |
  Answer QUERY from the web. Search, then fetch a page when its excerpt is not enough. Prefer first-hand sources.
  Give the address of each page that you rely on.

  {{ def("QUERY", query) }}
