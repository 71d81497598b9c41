"""Answer text to data, edits and annotations. Pure functions: nothing here touches a file."""
