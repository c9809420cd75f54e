"""What steps other than the file tools did, or may have done, to files."""
