"""What is owed to a data subject: the audit trail, export and erasure."""
