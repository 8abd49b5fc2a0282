"""What the commands other than `audit`, `query`, `bill` and `report` do: one module or package for each."""
