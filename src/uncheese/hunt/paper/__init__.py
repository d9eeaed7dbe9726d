"""The evolution paper: Denzinger, Loose, Gates and Buchanan, sections 2 to 4."""
