"""Measure a policy on a suite of tasks. Policies and browsers come in as factories."""
