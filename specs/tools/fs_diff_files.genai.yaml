description: Compares two files of the workspace, and gives a unified diff.
parameters:
  filename: {type: string, description: The path of the old file.}
  otherfilename: {type: string, description: The path of the new file.}
python: promptc.tools.fs:diff_files
