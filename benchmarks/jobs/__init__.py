"""Each module here holds a group of jobs in `JOBS`, and is found automatically."""
