description: Teaches the model to change part of a file with search and replace blocks.
text: |
  To change part of a file, write a line with the word FILE, a space, the file's path from the workspace root and a colon. Directly under it, put one code fence with a block like this for each change:

  <<<<<<< SEARCH
  the old lines
  =======
  the new lines
  >>>>>>> REPLACE

  Copy the old lines exactly, with their indentation and without line numbers. Include enough of them to match only one place in the file. A unified diff in a diff fence also works.
