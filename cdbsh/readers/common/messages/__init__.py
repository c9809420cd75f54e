"""The providers' own messages, which many formats hold."""
