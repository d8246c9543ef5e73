"""A module for each LMS: the names in its download, and its gradebook's export.

Canvas's API has four more. `canvas_api` is the connection and `canvas_objects` what it sends.
`fetching` fills a folder from it, and `fetched` reads that folder.
"""
