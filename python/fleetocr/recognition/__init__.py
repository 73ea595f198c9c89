"""From a recogniser to text, for every family."""
