"""FIT files: a column-wise decoder, and what their messages mean."""
