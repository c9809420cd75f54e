"""Value types, errors and the plugin protocols."""
