description: Lists the pull requests of the GitHub repository, newest first.
parameters:
  type: object
  required: []
  properties:
    state: {type: string, enum: [open, closed, all], default: open, description: Which ones to list.}
    base: {type: string, description: Only those into this branch.}
    sort:
      type: string
      enum: [created, updated, popularity, long-running]
      default: created
      description: What to sort by.
    direction: {type: string, enum: [desc, asc], default: desc, description: The order.}
    count: {type: integer, minimum: 1, maximum: 1000, default: 20, description: The most pull requests to return.}
python: promptc.tools.github.issues:list_pulls
