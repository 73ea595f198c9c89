"""Which models exist, where their files come from, and how each family runs."""
