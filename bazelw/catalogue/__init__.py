"""The remedies: loading them, matching them against failures, and ranking what matched."""
