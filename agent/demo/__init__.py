"""The whole product on simulated devices."""
