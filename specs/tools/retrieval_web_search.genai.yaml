description: Searches the web, and gives the title, address and an excerpt of each page found.
parameters:
  query: {type: string, minLength: 1, description: What to search for.}
  count: {type: integer, minimum: 1, maximum: 20, default: 5, description: The most pages to return.}
python: promptc.tools.web_search:search
