"""`analyze` and its `Report`: what each tensor got, what that costs, and what looks wrong."""
