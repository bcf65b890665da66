"""`webagent login`."""


def login() -> None:
    """Sign in by hand and save the session for --storage-state."""
