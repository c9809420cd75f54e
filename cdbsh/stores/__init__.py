"""Stores keep an image's blobs by address."""
