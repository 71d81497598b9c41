description: Gets one GitHub issue.
parameters:
  number: {type: integer, minimum: 1, description: The number of the issue.}
python: promptc.tools.github.issues:get_issue
