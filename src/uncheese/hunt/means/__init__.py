"""The hunt for a number: what beats normal play, and by how much?"""
