"""Building the browser workspace into static files. Only the staff's copy has this."""
