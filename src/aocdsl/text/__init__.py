"""Text as it is read, places in it, and the errors that point at them."""
