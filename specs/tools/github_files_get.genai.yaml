description: Reads a text file from the repository on GitHub.
parameters:
  type: object
  required: [path]
  properties:
    path: {type: string, description: 'The file, from the root of the repository.'}
    ref: {type: string, description: 'A branch, tag or commit. Leave out for the default branch.'}
python: promptc.tools.github.files:get_file
