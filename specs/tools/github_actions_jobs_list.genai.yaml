description: Lists the jobs of a GitHub Actions workflow run, with the steps that failed.
parameters:
  run_id: {type: integer, minimum: 1, description: The id of the workflow run.}
  count: {type: integer, minimum: 1, maximum: 1000, default: 100, description: The most jobs to return.}
python: promptc.tools.github.actions:list_jobs
