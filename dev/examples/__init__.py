"""The whole logs in the remedies' files: their format, how they are recorded, and how they are replayed."""
