"""`webagent tui`."""


def tui() -> None:
    """Watch and step the agent in the terminal."""
