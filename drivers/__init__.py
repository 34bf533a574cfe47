"""The outside world as typed readings. No SQL, no MQTT."""
