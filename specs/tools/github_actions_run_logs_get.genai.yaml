description: 'Gets the logs of a GitHub Actions workflow run: of the jobs that failed, or of all when none did.'
parameters:
  type: object
  required: [run_id]
  properties:
    run_id: {type: integer, minimum: 1, description: The id of the workflow run.}
    jobs: {type: array, items: {type: string}, description: The names of the jobs to get instead.}
    tail: {type: integer, minimum: 1, default: 300, description: 'How many lines of each log to keep, from the end.'}
python: promptc.tools.github.actions:get_run_logs
