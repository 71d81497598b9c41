description: Requires each JSON or YAML file in an edit to parse, and to meet the schema that fileSchemas gives for it.
text: |
  Every JSON or YAML file that you write must parse, with no comments in JSON. Where a schema is given for a file, its content must meet that schema.
