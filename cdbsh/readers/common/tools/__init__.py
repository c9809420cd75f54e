"""What a tool call asks for, and how it ended."""
