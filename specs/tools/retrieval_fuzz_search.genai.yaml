description: Searches the workspace's files for keywords, and gives the best passages with their path and lines.
parameters:
  query: {type: string, description: The words to look for.}
  glob: {type: [string, array], items: {type: string}, default: '**/*', description: Which files to search.}
  count: {type: integer, minimum: 1, maximum: 100, default: 5, description: The most passages to return.}
python: promptc.tools.retrieval.fuzz:fuzz_search
