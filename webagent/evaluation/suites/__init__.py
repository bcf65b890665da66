"""The suites: MiniWoB++, the bundled sites, and users' task files."""
