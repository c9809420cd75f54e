"""Images, and copies of transcripts."""
