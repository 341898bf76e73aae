"""What every actor is built from: declarations, and running a command, a job or a loop."""
