"""Files that apps and spreadsheets write."""
