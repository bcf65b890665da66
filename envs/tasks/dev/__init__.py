"""The development split: for tuning, coverage and ablations."""
