"""Starting an agent so that it talks to a gateway."""
