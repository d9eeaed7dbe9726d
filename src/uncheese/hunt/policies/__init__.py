"""The search for policies: a few rules that choose each action by the state."""
