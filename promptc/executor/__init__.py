"""Plan to Result: model calls, the tool loop and steps."""
