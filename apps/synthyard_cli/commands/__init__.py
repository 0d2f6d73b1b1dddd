"""One module for each group of commands. They import heavy things only when run."""
