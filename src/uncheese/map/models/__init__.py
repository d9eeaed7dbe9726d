"""Models that predict a map's score at any point."""
