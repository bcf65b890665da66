"""One module for each contender. A peer's runs in its own environment, without webagent."""
