"""The languages of particular tools: patches, scripts, command lines and exit codes."""
