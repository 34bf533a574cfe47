"""A made-up person and their devices. Encoders follow the protocols, never the drivers."""
