"""What the tests share: real Shardy as an oracle, and processes that may crash or hang."""
