"""Keeping the database and the ledger in step."""
