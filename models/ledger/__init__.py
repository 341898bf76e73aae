"""The database's side of the ledger."""
