"""Blood-pressure forecasts, and which habits go with lower pressure."""
