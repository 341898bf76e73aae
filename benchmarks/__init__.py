"""`make bench`: the real processes on real servers, measured against their targets."""
