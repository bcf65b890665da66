"""Routines: demonstrations generalised into steps with parameters, and bound to new goals."""
