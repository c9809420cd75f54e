"""What the gateway keeps of a conversation, none of which is content."""
