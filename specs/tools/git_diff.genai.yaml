description: Shows changes in git as a unified diff. With no arguments, the uncommitted changes to tracked files.
parameters:
  type: object
  required: []
  properties:
    base: {type: string, description: 'Show what changed since the merge base with this branch, tag or commit.'}
    head: {type: string, description: 'With base, where to end instead of the files on disk. For one commit X, use base X~1 and head X.'}
    staged: {type: boolean, default: false, description: Only what is staged.}
    paths: {type: array, items: {type: string}, description: 'Only these files, folders or globs. A leading ! leaves out.'}
python: promptc.tools.git:diff
