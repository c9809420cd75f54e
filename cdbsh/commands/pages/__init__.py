"""Look at pages."""
