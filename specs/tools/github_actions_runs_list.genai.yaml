description: Lists GitHub Actions workflow runs, newest first.
parameters:
  type: object
  required: []
  properties:
    workflow: {type: [string, integer], description: The id or file name of a workflow. Leave out for all.}
    branch: {type: string, description: Only runs on this branch.}
    status:
      type: string
      enum: [success, failure, cancelled, timed_out, completed, in_progress, queued]
      description: Only runs with this status or conclusion.
    before:
      type: string
      description: 'Only runs created before this ISO 8601 time, such as the created_at of another run.'
    count: {type: integer, minimum: 1, maximum: 1000, default: 20, description: The most runs to return.}
python: promptc.tools.github.actions:list_runs
