"""The Bellman lab: a known world is solved exactly, and then learned."""
