"""Reading a sequence of frames only where it changes."""
