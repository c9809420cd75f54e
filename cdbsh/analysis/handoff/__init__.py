"""A session as Markdown for a new one to go on from: only quotations, each with its page, within a hard limit."""
