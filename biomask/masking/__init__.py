"""Finding low-complexity regions: one module a method, and what the methods share."""
