"""Following sealed content to the other pages that hold it."""
