# The replies, in order, for specs whose tests the embedded model does not pass. See tests/support/model_server.py.
alt-text: [A dark red dot.]
analyst:
  - call: python_code_interpreter_run
    with:
      main: |
        import pandas
        table = pandas.read_csv("sales.csv")
        revenue = (table.units * table.price).groupby(table.region).sum()
        print(revenue.idxmax(), revenue.max())
  - echo: true
review: ["::error file=stats.py,line=2::This divides by zero. Divide by len(values)."]
spellcheck: ['{"fixes": [{"line": 3, "wrong": "recieve", "right": "receive"}]}']
transform: ["```python\nlogging.info('ready')\n```"]
investigate: ["Cause: pyyaml is no longer installed.\nFix: add it to the dependencies again."]
summarize-agent:
  - {call: agent_fs, with: {query: Read examples/data/lighthouse.md}}
  - {call: fs_read_file, with: {filename: examples/data/lighthouse.md}}
  - echo: true
  - The Gull Rock lighthouse was built in 1874 and automated in 1962. It was mended after 2009, and is now a museum.
ask: [It listens on port 8421 (docs/server.md).]
commit-message: [Subtract a discount from the total]
docstrings: [Return the area of a rectangle.]
extract: ['{"invoice": "A-17", "total": 250}']
label-issues: ['{"labels": ["question"]}', '{"labels": ["bug"]}']
pr-description: ["`total` now takes an optional discount, and subtracts it from the sum."]
summarize-many: [The honey harvest doubled., The bridge is closed., "The honey harvest doubled, and the bridge is closed."]
websearch: ["Canberra (https://example.com/australia)."]
