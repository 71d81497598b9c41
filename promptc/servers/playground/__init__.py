"""The playground: a page and a JSON API over the specs of a workspace."""
