"""What a session cost, in tokens and at list prices."""
