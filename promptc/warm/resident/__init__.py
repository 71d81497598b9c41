"""The process that stays, and the forks of it that run commands."""
