description: Searches the workspace's files by meaning, and gives the closest passages with their path and lines.
parameters:
  query: {type: string, description: 'A question, or a description of what to find.'}
  glob: {type: string, default: '**/*.{md,mdx,rst,txt,pdf,docx}', description: Which files to search.}
  count: {type: integer, minimum: 1, maximum: 100, default: 5, description: The most passages to return.}
python: promptc.tools.retrieval.vector:vector_search
