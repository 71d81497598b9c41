description: Reads a text file of the workspace, or some of its lines. PDF, Word and Excel files come as text.
parameters:
  type: object
  required: [filename]
  properties:
    filename: {type: string, description: The path from the root of the workspace.}
    line_start: {type: integer, minimum: 1, description: 'The first line to read, counting from 1.'}
    line_end: {type: integer, minimum: 1, description: 'The last line to read, itself included.'}
python: promptc.tools.fs:read_file
