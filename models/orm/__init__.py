"""What every table is built from: rows, sealed columns, compiled SQL and the schema."""
