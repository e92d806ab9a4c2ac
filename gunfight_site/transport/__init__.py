"""HTTP input and output on the event loop, so that no view thread waits for a client."""
