"""Words, spans, Markdown and pictures. Imports nothing else of cdbsh."""
