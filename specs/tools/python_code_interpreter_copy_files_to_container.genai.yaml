description: Copies files from the workspace into the Python sandbox, and gives their paths there.
parameters:
  from: {type: string, description: 'A file, folder or glob in the workspace.'}
  toFolder: {type: string, default: '.', description: 'The folder to copy into, from where programs run.'}
python: promptc.tools.sandbox.interpreter:copy_files
