description: Gets one GitHub pull request.
parameters:
  number: {type: integer, minimum: 1, description: The number of the pull request.}
python: promptc.tools.github.issues:get_pull
