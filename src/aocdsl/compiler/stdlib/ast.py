def literal_eval(node_or_string):
    return _host_data("ast.literal_eval", _text(node_or_string))
