description: Teaches the model to report findings that point at lines of files.
text: |
  Report each finding on a line of its own, in this form:

  ::SEVERITY file=PATH,line=FIRST,endLine=LAST::MESSAGE

  SEVERITY is error, warning or notice. PATH is the file's path as it was given to you. FIRST and LAST are line numbers in the current file; where lines are shown with numbers, use those. MESSAGE says what is wrong and how to fix it. If you find nothing, write no such line.
