description: Lists a folder of the repository on GitHub.
parameters:
  type: object
  required: []
  properties:
    path: {type: string, default: '', description: 'The folder, from the root of the repository.'}
    ref: {type: string, description: 'A branch, tag or commit. Leave out for the default branch.'}
python: promptc.tools.github.files:list_files
