"""Value types, errors and the plugin protocols. Imports nothing else of cdbsh."""
