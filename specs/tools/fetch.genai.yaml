description: Reads a public web page as Markdown.
parameters:
  url: {type: string, description: The http or https address of the page.}
python: promptc.tools.fetch:fetch
