"""What several checks need to know of targets: which there are, who owns a file, which one was meant."""
