"""The `synthyard` command."""
