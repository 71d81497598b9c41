"""Models: which one a name means, what it can do, and the one call to it."""
