"""One chat turn, the same for the terminal, the playground and the editor."""
