description: Lists the comments on a GitHub issue or pull request, oldest first.
parameters:
  number: {type: integer, minimum: 1, description: The number of the issue or pull request.}
  count: {type: integer, minimum: 1, maximum: 1000, default: 100, description: The most comments to return.}
python: promptc.tools.github.issues:list_comments
