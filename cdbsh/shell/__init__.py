"""The front ends of the commands: line parsing, scripts, rendering and the prompt."""
