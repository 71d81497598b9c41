description: Lists the local git branches.
python: promptc.tools.git:branch_list
