"""The browser environment beside its peers. docs/speed.md gives the method and the results."""
