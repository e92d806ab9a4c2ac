"""Live updates: fragments are rendered once per kind of viewer, diffed, and sent by socket or polling."""
