"""What `isinstance` makes of these is in `infer/class_tests.py`."""


class Number(_Sealed):
    pass


class Complex(_Sealed):
    pass


class Real(_Sealed):
    pass


class Rational(_Sealed):
    pass


class Integral(_Sealed):
    pass
