"""The kept source as JSON records: all that a transcript holds, pages or not, and how to change it in place."""
