"""What every layer needs: text, errors, and the files that aocdsl finds and keeps."""

__version__ = "0.1.0"
