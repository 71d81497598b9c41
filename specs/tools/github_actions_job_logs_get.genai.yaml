description: Gets the log of one GitHub Actions job.
parameters:
  job_id: {type: integer, minimum: 1, description: The id of the job.}
  tail: {type: integer, minimum: 1, default: 300, description: 'How many lines to keep, from the end.'}
python: promptc.tools.github.actions:get_job_log
