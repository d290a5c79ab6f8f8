"""Just enough of Protocol Buffers and of Substrait to write plans by hand, as other producers would."""

BOOL, I32, I64, STRING = 1, 5, 7, 12
STANDARD = "https://github.com/substrait-io/substrait/blob/main/extensions/functions_comparison.yaml"


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, *values):
    """Once for each value: a number, text, or the bytes of a message."""
    written = b""
    for value in values:
        if isinstance(value, int):
            written += varint(number << 3) + varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            written += varint(number << 3 | 2) + varint(len(data)) + data
    return written


def fields_in(message, number):
    """The values of one field that is a number or has a length."""

    def take():
        nonlocal place
        value = shift = 0
        while True:
            value, shift, place = value | (message[place] & 127) << shift, shift + 7, place + 1
            if message[place - 1] < 128:
                return value

    place, found = 0, []
    while place < len(message):
        tag, value = take(), take()
        if tag & 7 == 2:
            value, place = message[place : place + value], place + value
        if tag >> 3 == number:
            found.append(value)
    return found


def type_of(kind):
    return field(kind, field(2, 1))


def reference(ordinal, root=None):
    return field(1, field(2, field(1, ordinal))) + (root or field(4, b""))


def column(ordinal):
    return field(2, reference(ordinal))


def outer(ordinal, steps=1):
    return field(2, reference(ordinal, field(5, field(1, steps))))


def anchored(ordinal, anchor):
    return field(2, reference(ordinal, field(5, field(2, anchor))))


def literal(value):
    return field(1, field(STRING if isinstance(value, str) else I32, value))


def arguments(number, values):
    """A value is an expression, or the word of an enum argument."""
    return field(number, *(field(1 if isinstance(value, str) else 3, value) for value in values))


def schema(**columns):
    return field(1, *columns) + field(2, field(1, *map(type_of, columns.values())))


def read(table, more=b"", **columns):
    return field(
        1, field(2, schema(**(columns or {"a": I32, "b": I32, "s": STRING}))) + field(7, field(1, table)) + more
    )


def emit(*ordinals):
    return field(1, field(2, field(1, *ordinals)))


def over(kind, rel, more):
    return field(kind, field(2, rel) + more)


def where(rel, condition):
    return over(2, rel, field(3, condition))


def project(rel, width, *expressions):
    return over(7, rel, field(3, *expressions) + emit(*range(width, width + len(expressions))))


def sort_key(expression, direction=2):
    return field(1, expression) + field(2, direction)


def join(left, right, condition, join_type, kind=6, more=b""):
    return over(kind, left, field(3, right) + field(4, condition) + field(5 if kind == 18 else 6, join_type) + more)


class Plan:
    """Declares the functions that are called through it."""

    def __init__(self, file=STANDARD, version=62):
        self.file, self.version, self.names = file, version, []

    def anchor(self, name):
        self.names += [] if name in self.names else [name]
        return self.names.index(name)

    def call(self, name, *values, **options):
        chosen = field(5, *(field(1, key) + field(2, value) for key, value in options.items()))
        return field(3, field(1, self.anchor(name)) + arguments(4, values) + chosen)

    def measure(self, name, *values, phase=3):
        return field(1, field(1, self.anchor(name)) + field(4, phase) + arguments(7, values))

    def window_function(self, name, *values):
        return field(1, self.anchor(name)) + arguments(9, values)

    def whole(self, rel, others=()):
        has_urns = self.version >= 85
        declared = (
            field(4 if has_urns else 1, 1) + field(2, anchor) + field(3, name) for anchor, name in enumerate(self.names)
        )
        return (
            field(6, field(2, self.version))
            + field(8 if has_urns else 1, field(1, 1) + field(2, self.file))
            + field(2, *(field(3, each) for each in declared))
            + field(3, *(field(1, other) for other in others), field(2, field(1, rel)))
        )
