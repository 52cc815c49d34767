"""Materials of the table that show what is behind them."""
