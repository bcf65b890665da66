"""Parts of the terminal interface. They show what they are given and know no agent."""
