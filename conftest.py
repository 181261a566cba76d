import os
import tempfile


def pytest_configure(config):
    """Examples in language files get no fixtures, so their builds are kept out of the user's cache here."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        folder = tempfile.TemporaryDirectory(prefix="aocdsl-")
        config.add_cleanup(folder.cleanup)
        os.environ["AOCDSL_CACHE_DIR"] = folder.name
