"""How readings get into the store: from a cuff, a strap, files and the inbox."""
