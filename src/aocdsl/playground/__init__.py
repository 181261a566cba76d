"""The playground that `aocdsl build --html` writes.

`page/` is what the browser shows. Its worker runs this package under Pyodide, and `service` answers its requests.
"""
