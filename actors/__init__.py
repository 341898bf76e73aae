"""Everything that writes: command actors, the relay, the identity consumer and jobs."""
