"""Edge values of every type, each as the text that casts to it."""

EDGES = {
    "BOOLEAN": ["true", "false"],
    "TINYINT": ["0", "1", "-1", "3", "127", "-128"],
    "SMALLINT": ["0", "2", "-7", "128", "32767", "-32768"],
    "INTEGER": ["0", "1", "-1", "3", "16777217", "2147483647", "-2147483648"],
    "BIGINT": ["0", "2", "-1", "9007199254740993", "9223372036854775807", "-9223372036854775808"],
    "DECIMAL(6,2)": ["0", "1", "-0.01", "0.1", "2.5", "-2.5", "9999.99", "-9999.99"],
    "DECIMAL(30,20)": ["0", "1.5", "0.1", "-0.00000000000000000001", "9999999999.99999999999999999999"],
    "DECIMAL(38,0)": ["0", "3", "9007199254740993", "9" * 38, "-" + "9" * 38],
    "REAL": ["0.0", "-0.0", "0.1", "1.5", "-2.5", "16777216", "3.4e38", "nan", "inf", "-inf"],
    "DOUBLE": ["0.0", "-0.0", "0.1", "1.5", "-2.5", "9007199254740992", "1e308", "5e-324", "nan", "inf", "-inf"],
    "VARCHAR": ["", "a", "A", "a ", " 1 ", "é", "ß", "İ", "日本語 🙂", "it's 100%_\\", "%", "true", "a longer text"],
    "VARBINARY": ["", "a", "\\x00", "\\xFF"],
    "DATE": ["1970-01-01", "1969-12-31", "2024-02-29", "2024-01-31", "2023-02-28", "0001-01-01", "9999-12-31"],
    "TIME": ["00:00:00", "12:00:00", "08:15:30.5", "23:59:59.999999"],
    "TIMESTAMP": ["1970-01-01 00:00:00", "1969-12-31 23:59:59.5", "2024-02-29 00:00:00", "2024-02-29 23:59:59.999999"],
    "INTERVAL": ["0 days", "1 month", "30 days", "720 hours", "1 day", "24 hours", "-1 month", "1 year 1 second"],
}
ARRAYS = ["ARRAY[1]", "ARRAY[1, NULL]", "ARRAY[NULL, 1]", "ARRAY[1, 2]", "ARRAY[2147483647, 0, 0]"]


def text_literal(text):
    return "'" + text.replace("'", "''") + "'"


def cast_from_text(text, type_name):
    return f"CAST({text_literal(text)} AS {type_name})"


def literal(text, type_name):
    """The value as people write it. A number then has the type that its digits give it."""
    if type_name in ("DATE", "TIME", "TIMESTAMP", "INTERVAL"):
        return f"{type_name} '{text}'"
    if type_name == "VARCHAR":
        return text_literal(text)
    if type_name in ("VARBINARY", "REAL") or text in ("nan", "inf", "-inf"):
        return cast_from_text(text, type_name)
    number = text + "e0" if type_name == "DOUBLE" and "e" not in text else text
    return f"({number})" if text.startswith("-") else number
