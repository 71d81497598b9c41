description: Turns each PDF or other document into JSON that meets a schema.
group: job
parameters:
  schema: {type: [string, object], description: "A JSON Schema or an example: a .json or .yaml file, or JSON text."}
files: "**/*.pdf"
tests:
  - description: reads an invoice
    workspace: {invoice.txt: "Invoice A-17\nTotal due: 250 euros\n"}
    files: invoice.txt
    vars: {schema: {invoice: text, total: 1}}
    keywords: [invoice.txt, A-17, '"total": 250']
each: files
steps:
  - id: found
    schema: read(schema) if schema is string and schema.lower().endswith((".json", ".yaml", ".yml")) else schema
    # With no flex, a document that is too long fails by name, rather than giving data from a part of it.
    prompt: |
      {{ def("DOCUMENT", item) }}
      Extract the data from DOCUMENT. Copy names and figures exactly, and make nothing up.
text: >-
  {{ {"file": item.path, "data": found.data} | tojson }}
