"""Master keys: their versions, rotation and re-encryption."""
