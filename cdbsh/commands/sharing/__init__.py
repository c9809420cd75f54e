"""Pass it on."""
