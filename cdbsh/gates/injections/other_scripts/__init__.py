"""Languages in other scripts. Their markers are plain alternatives, so that they can be sought byte by byte."""
