"""One broad benchmark of hunts and scans."""
