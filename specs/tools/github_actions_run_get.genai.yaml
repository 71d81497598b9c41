description: Gets one GitHub Actions workflow run.
parameters:
  run_id: {type: integer, minimum: 1, description: The id of the workflow run.}
python: promptc.tools.github.actions:get_run
