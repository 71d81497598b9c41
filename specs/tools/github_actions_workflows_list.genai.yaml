description: Lists the GitHub Actions workflows of the repository.
parameters:
  count: {type: integer, minimum: 1, maximum: 1000, default: 100, description: The most workflows to return.}
python: promptc.tools.github.actions:list_workflows
