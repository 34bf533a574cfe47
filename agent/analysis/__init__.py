"""From stored data to results, through the models."""
