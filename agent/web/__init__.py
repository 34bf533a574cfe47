"""The page, and the report for a doctor."""
