"""Gets a game connected: writes a first scenario and its bridge, and examines the result."""
