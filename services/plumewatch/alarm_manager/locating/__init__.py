"""Where a plume is, and which plumes are one fire. Pure functions, with no database."""
