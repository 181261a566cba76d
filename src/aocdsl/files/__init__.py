"""What aocdsl finds and keeps on disk: bundled languages, the cache, and files that commands write."""
