"""Where fixtures come from: files, archives, releases and nodes' exports."""
