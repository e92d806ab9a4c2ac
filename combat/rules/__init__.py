"""Combat rules, independent of Django, the clock and global randomness. See `engine.resolve_command`."""
