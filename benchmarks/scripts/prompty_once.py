"""Loads a Prompty file, and prepares or invokes it once."""

import os
import sys

import prompty

action, path = sys.argv[1:]
print(getattr(prompty, action)(prompty.load(os.path.abspath(path)), {"question": "mark0"}))  # noqa: PTH100
