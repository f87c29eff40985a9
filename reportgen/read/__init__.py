"""Where rows come from: files, folders and frames, each as partitions of named columns."""
