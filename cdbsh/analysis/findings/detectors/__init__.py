"""One module for each family of findings. Each reads a `Dossier`."""
