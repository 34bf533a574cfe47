"""Comparisons and classifiers on a researcher's own files. Nothing here touches the store."""
