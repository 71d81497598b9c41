description: Lists the issues of the GitHub repository with their text, newest first. Pull requests are left out.
parameters:
  type: object
  required: []
  properties:
    state: {type: string, enum: [open, closed, all], default: open, description: Which ones to list.}
    labels: {type: string, description: 'Labels that an issue must all have, separated by commas.'}
    creator: {type: string, description: The login of the author.}
    assignee: {type: string, description: 'The login of an assignee, or none.'}
    since: {type: string, description: Only those updated after this ISO 8601 time.}
    sort: {type: string, enum: [created, updated, comments], default: created, description: What to sort by.}
    direction: {type: string, enum: [desc, asc], default: desc, description: The order.}
    count: {type: integer, minimum: 1, maximum: 1000, default: 20, description: The most issues to return.}
python: promptc.tools.github.issues:list_issues
