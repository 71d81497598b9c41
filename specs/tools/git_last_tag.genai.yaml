description: Names the latest git tag that leads to the current commit.
python: promptc.tools.git:last_tag
