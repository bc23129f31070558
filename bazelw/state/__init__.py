"""What bazelw stores between commands: remembered fixes, the journal, the last good build and the last failure."""
