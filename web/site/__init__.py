"""What is served beside the API: consoles, documentation, probes and files."""
