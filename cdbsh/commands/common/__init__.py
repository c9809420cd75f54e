"""What the results of several families share."""
