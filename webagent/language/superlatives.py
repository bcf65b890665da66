"""Patterns of the ways to ask for the lowest price, the highest, and the least time."""

_AMOUNT = r"[- ](?:price|cost|fare)[ds]?"

CHEAPEST = (
    rf"cheapest|least (?:expensive|costly)|most affordable|(?:lowest|best){_AMOUNT}|best deal"
    r"|costs? (?:me |us )?(?:the )?least"
)
DEAREST = (
    rf"most (?:expensive|costly)|priciest|dearest|costliest|highest{_AMOUNT}|costs? (?:the )?most"
)
FASTEST = r"fastest|quickest|shortest|least time"
