"""`diff` between two reports, and `check` of one against a snapshot and budgets."""
