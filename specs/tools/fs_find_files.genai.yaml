description: Lists the workspace's files that match a glob. With a pattern, gives the lines in them that match it.
parameters:
  type: object
  required: [glob]
  properties:
    glob: {type: string, description: 'Which files, such as src/**/*.py. Only **/ reaches into folders.'}
    pattern: {type: string, description: 'A regular expression to search the files for. Start it with (?i) to ignore case.'}
python: promptc.tools.fs:find_files
