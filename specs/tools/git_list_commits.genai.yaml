description: Lists git commits, newest first, with hash, author, date and message.
parameters:
  type: object
  required: []
  properties:
    base: {type: string, description: 'Leave out the commits that this branch, tag or commit already has.'}
    head: {type: string, description: 'With base, where to list from instead of the current commit.'}
    count: {type: integer, minimum: 1, maximum: 1000, default: 20, description: The most commits to list.}
    path: {type: string, description: 'Only commits that changed this file, folder or glob.'}
    author: {type: string, description: Only commits whose author's name or address holds this text.}
    since: {type: string, description: 'Only commits from this date on, such as 2025-03-01.'}
python: promptc.tools.git:list_commits
