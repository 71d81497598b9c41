description: Teaches the model to create or replace a file by writing it out whole.
text: |
  When the task is to create or change a file, write a line with the word FILE, a space, the file's path from the workspace root and a colon. Directly under it, put the complete new content in a code fence that is longer than any fence inside.
  Write every line out: no placeholder for unchanged parts, and no line numbers. Never replace a file that you have not seen in full. Use the FILE line only to write a file, never to quote one.
