"""Arguments that are missing, misplaced, misnamed or damaged on their way here."""
