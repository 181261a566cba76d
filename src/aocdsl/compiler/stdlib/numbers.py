"""What `isinstance` makes of these is in `infer/class_tests.py`."""

_define("class {0}(_Sealed): pass", "Number", "Complex", "Real", "Rational", "Integral")
