description: Lists the files that are changed, staged or untracked in git.
python: promptc.tools.git:status
