"""Classifiers on a researcher's own files. Nothing here touches the people in the store."""
