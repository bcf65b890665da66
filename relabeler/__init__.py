"""From a trajectory to the instruction it carries out, and a verdict on the pair."""
