"""Who is in the class: people, and the tables and times that list them."""
