"""The search for loops: a short stretch of play that gains something each round."""
