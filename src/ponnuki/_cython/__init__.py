"""The compiled core: one extension, `core`, made of a file for each job."""
