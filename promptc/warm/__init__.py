"""The warm process: commands are forked from a resident that has everything imported.

The modules here, unlike those of `resident`, are loaded before every command. They keep to the parts of the standard
library that cost nothing to import, which rules out `pathlib`, `typing`, `contextlib`, `socket` and `signal`.
"""

COLLECT_AFTER = 50_000
"""New objects between collections, warm or cold. Imports make a great many, and little garbage."""
