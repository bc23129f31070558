"""What follows a failure: the policy, the loop of attempts, consent, and remembered fixes."""
