"""Third-party games, as classes that uncheese can play."""
