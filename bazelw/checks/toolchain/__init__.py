"""What the checks of compiles and links share: the action that failed, and trials with its compiler."""
