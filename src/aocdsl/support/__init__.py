"""What every layer needs: text, errors, and the files that aocdsl finds and keeps."""
