"""How heart rate falls after effort."""
