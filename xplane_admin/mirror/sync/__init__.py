"""The `mirror` process: one writer for each cluster, which turns watch messages into rows."""
