"""Exploration, the refinement loop and the job that runs them."""
