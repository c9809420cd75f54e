"""Gathering the parts of a report from an image. `render.report` writes them out."""
