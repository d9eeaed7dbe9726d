"""After a patch: is a finding still there, and what changed between two builds?"""
