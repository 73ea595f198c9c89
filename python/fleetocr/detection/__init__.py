"""From a detector to lines, for every family."""
