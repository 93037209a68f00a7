"""The character at rest, one module for each group of parts."""
