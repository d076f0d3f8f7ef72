"""Everything that is kept: SQL, transactions and migrations."""
