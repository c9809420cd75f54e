"""A post-mortem as a file to send: one document, written as HTML or as Markdown."""
