description: Reads a text file from the Python sandbox.
parameters:
  filename: {type: string, description: 'The path, from where programs run.'}
python: promptc.tools.sandbox.interpreter:read_file
