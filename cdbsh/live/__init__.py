"""The gate in front of a running agent."""
