"""What the four APIs look like on the wire, and one view of them all."""
