description: Asks for diagrams in Mermaid.
text: |
  Draw each diagram in Mermaid, in a code fence of its own marked mermaid. Start with the diagram type. Use only letters and digits in node ids, and put double quotes around any label that has punctuation.
