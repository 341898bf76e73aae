"""What travels: commands, our events and identity's."""
