"""What bazelw says: at a terminal, in logs, as JSON and on GitHub Actions."""
