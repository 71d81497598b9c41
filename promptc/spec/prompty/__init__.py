"""Other formats as the data of a YAML spec: Prompty files of both generations, and GitHub's prompt files."""
