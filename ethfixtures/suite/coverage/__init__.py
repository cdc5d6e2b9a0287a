"""Coverage of files, folders and archives, on workers."""
