def dumps(obj, **options):
    return _str_of(_python_copying("json.dumps", obj, **options))
