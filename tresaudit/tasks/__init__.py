"""What the commands other than `audit` and `query` do: one module or package for each."""
