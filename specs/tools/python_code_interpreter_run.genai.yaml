description: >-
  Runs a Python program in a sandbox, and gives what it prints. pandas, numpy and matplotlib are there; the network
  and pip are not. Workspace files must be copied in first. Files last from call to call, but variables do not.
parameters:
  main: {type: string, description: The whole source of the program.}
python: promptc.tools.sandbox.interpreter:run
