"""Reading English requests: what holds on any site, and a small model gets wrong."""
