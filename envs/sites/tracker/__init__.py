"""Harbor Web Team: the tickets and wiki of those who build the shop, on Trac."""
