"""What a language file says, read in this order: `lines`, `declarations`, `names`, `binding`, and at last `spec`."""
