"""The maze lab: a Q-table learns its way from S to G."""
