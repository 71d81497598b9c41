"""Search over the files of the workspace, by words and by meaning."""
