"""Straps and cuffs over Bluetooth LE."""
