"""The machine: files written whole, the home folder, processes, progress and plugin loading."""
