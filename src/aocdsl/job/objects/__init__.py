"""Saving, comparing and copying whatever Python objects a run holds, on either engine. Start at `graph`."""
