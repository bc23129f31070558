"""Questions put to this machine, which turn a suspicion into a fix."""
