description: Lists the review comments on lines of a GitHub pull request, oldest first.
parameters:
  number: {type: integer, minimum: 1, description: The number of the pull request.}
  count: {type: integer, minimum: 1, maximum: 1000, default: 100, description: The most comments to return.}
python: promptc.tools.github.issues:list_review_comments
