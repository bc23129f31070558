"""From failures to diagnoses: matching the remedies, running their checks, and ranking what they find."""
