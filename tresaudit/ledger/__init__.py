"""What follows from the findings: the fault behind them, and what the jobs really held."""
