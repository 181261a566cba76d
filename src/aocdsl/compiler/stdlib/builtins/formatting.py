"""Values as text: `format`, and templates. `lower/templates.py` takes apart those that are constants."""


def format(value, spec: str = _ABSENT, /):
    if ops.defines(value, "__format__"):
        return ops.text(value.__format__("" if spec is _ABSENT else spec), "format(giving('__format__', a))")
    if spec is _ABSENT or spec == "":
        return str(value)
    if not isinstance(value, int | float | str | complex):
        ops.fault("format(a, '1')", value)
    if type(value) is bool and spec != "d":  # `_format` would call it an int in its complaints.
        return _host("", "format", value, spec)
    if type(value) is not int and type(value) is not float and type(value) is not str:  # The same, for a subclass.
        codes = "s" if isinstance(value, str) else "eEfFgGn" if isinstance(value, float) else "bcdeEfFgGnoxX"
        if spec[-1].isalpha() and spec[-1] not in codes:
            _raise_about(ValueError, "format(a, x)", ops.stand_in(value), "", (spec,))
    return _format(value, spec)


def ascii(value, /):
    text = repr(value)
    return text if text.isascii() else _host("", "escape", text)


def _operands(values, count):
    """What stands to the right of `%`, for a template with so many fields."""
    if isinstance(values, str) and ops.overrides(values, "__rmod__"):
        ops.unsupported("% is not compiled for a subclass of str that has its own __rmod__")
    operands = values if isinstance(values, tuple) else (values,)
    if len(operands) != count:
        ops.fault("'%s' % ()") if len(operands) < count else ops.fault("'' % 1")
    return operands


def _percent_integer(value, spec):
    """`%d` takes a float too."""
    if isinstance(value, int):
        return _format(_index(value), spec)
    if (isinstance(value, float) or ops.defines(value, "__int__")) and spec.endswith("d"):
        return _format(int(value), spec)
    _raise_about(TypeError, "('%' + x) % (a,)", ops.stand_in(value), "", (spec[-1],))


def _percent_float(value, spec):
    if not (isinstance(value, int | float) or ops.defines(value, "__float__")):
        ops.fault("'%f' % (a,)", value)
    return _format(float(value), spec)


def _interpolated(template, operands):
    """`template % operands`, if each field is like `%s`, `%4d` or `%.2f`. Otherwise None."""
    made, done, count = "", 0, 0
    while (opening := template.find("%", done)) >= 0:
        end = opening + 1
        while end < len(template) and template[end] in "0123456789.":
            end += 1
        if count == len(operands) or end - opening > 6:
            return None
        value, size, kind = operands[count], template[opening + 1 : end], template[end : end + 1]
        if kind == "s" and not size:
            field = str(value)
        elif isinstance(value, int) and (kind == "d" or kind == "x") and "." not in size:
            field = _format(value, size + kind) if size or kind == "x" else str(value)
        elif isinstance(value, float) and kind == "f" and size.count(".") <= 1 and not size.endswith("."):
            field = _format(value, size + kind)
        else:
            return None
        made += template[done:opening]
        made += field
        done, count = end + 1, count + 1
    return made + template[done:] if count == len(operands) else None


def _filled_in(template, values):
    """`template.format(*values)`, if each field is like `{}`, `{0}` or `{:>4}`. A dict fills fields like `{name}`.

    Otherwise this gives None.
    """
    made, done, count, is_numbered = "", 0, 0, False
    while (closing := template.find("}", done)) >= 0:
        opening = template.find("{", done, closing)
        name, _, spec = template[opening + 1 : closing].partition(":")
        if opening < 0 or "{" in spec or len(spec) >= 8:
            return None
        if isinstance(values, dict):
            if not (name.replace("_", "a").isalnum() and name >= "A" and name.isascii() and name in values):
                return None
            value = values[name]
        else:
            if len(name) == 1 and "0" <= name <= "9":
                index, is_numbered = ord(name) - ord("0"), True
            else:
                index, count = len(values) if name else count, count + 1
            if index >= len(values) or (count and is_numbered):
                return None
            value = values[index]
        made += template[done:opening]
        made += _format(value, spec) if spec else str(value)
        done = closing + 1
    return made + template[done:] if template.find("{", done) < 0 else None
