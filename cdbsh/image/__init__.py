"""The core image: its writer, page table, journal, and the pager that is the one way out."""
