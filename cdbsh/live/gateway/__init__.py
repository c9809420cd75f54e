"""The gate between an agent and its model's API."""
