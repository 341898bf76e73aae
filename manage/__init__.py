"""The `pin-profile` command."""
