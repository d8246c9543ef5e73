"""A module for each LMS: the names in its download, and its gradebook's export."""
