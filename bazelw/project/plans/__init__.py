"""What to edit for a kind of failure. Each function adds its edits to a draft, and knows nothing of a build's text."""
