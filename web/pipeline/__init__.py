"""The way of every request: from its declaration, through its guards, to its answer."""
