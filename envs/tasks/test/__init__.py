"""The test split. It is frozen: report its score, and read neither its goals nor its failures."""
