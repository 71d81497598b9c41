description: Names the git branch that is checked out.
python: promptc.tools.git:branch_current
