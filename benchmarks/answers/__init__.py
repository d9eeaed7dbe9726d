"""Small games of many kinds whose right answers are known."""
