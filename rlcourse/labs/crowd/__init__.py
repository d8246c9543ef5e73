"""The crowd lab: disks leave a room, and never overlap."""
