"""From a suspicion to a diagnosis. Each theme of remedies/ has a module here, with one function for each check."""
