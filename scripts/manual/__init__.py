"""Makes the man pages, the completion tables and docs/commands.md from `--help`."""
