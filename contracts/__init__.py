"""What crosses a boundary: requests, responses, commands, events and errors."""
