"""The checker gives each enum its `_members` and `_by_name`, and calls `_enrol`; see `lowering/synthesis.py`."""


class auto:
    pass


class Enum:
    def __new__(cls, value):
        for member in cls._members:
            if member is value or member.value == value:
                return member
        raise ValueError(f"{value!r} is not a valid {cls.__name__}")

    @classmethod
    def _enrol(cls, name, given):
        value = max((each.value for each in cls._members), default=0) + 1 if isinstance(given, auto) else given
        for member in cls._members:
            if member.value == value:
                return cls._by_name.setdefault(name, member)
        member = ops.new(cls)
        member.name, member.value = name, value
        cls._members.append(member)
        return cls._by_name.setdefault(name, member)

    def __str__(self):
        return f"{type(self).__name__}.{self.name}"

    def __repr__(self):
        return f"<{type(self).__name__}.{self.name}: {self.value!r}>"
