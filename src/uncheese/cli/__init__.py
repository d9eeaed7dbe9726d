"""One thin module a command. Heavy imports stay inside the commands, for a quick `--help`."""
