"""What the edits add up to, as a patch that `git apply` takes."""
