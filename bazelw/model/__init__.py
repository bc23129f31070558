"""The values that pass between the parts of bazelw. They import nothing else of ours."""
