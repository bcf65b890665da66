"""The SQLite store, and retrieval from it."""
