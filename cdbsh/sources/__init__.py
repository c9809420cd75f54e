"""A session's own files, as readers are given them."""
