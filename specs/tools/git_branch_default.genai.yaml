description: Names the default git branch.
python: promptc.tools.git:branch_default
