"""The Python that runs inside the browser workspace. `staff/site` builds the page around it."""
