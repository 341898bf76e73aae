"""What each process but `web` does."""
