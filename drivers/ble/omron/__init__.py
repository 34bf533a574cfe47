"""Omron's private protocol, the only way to a cuff's whole memory."""
