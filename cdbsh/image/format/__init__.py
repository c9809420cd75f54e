"""The files of an image. docs/image-format.md has their layout."""
