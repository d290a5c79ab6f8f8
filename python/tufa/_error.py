class Error(Exception):
    """Why tufa refused. The code is stable. Line and column count from 1, and are 0 where the error has no place."""

    __module__ = "tufa"

    def __init__(
        self, code: str, message: str, hint: str = "", file: str = "", line: int = 0, column: int = 0, excerpt: str = ""
    ) -> None:
        # With all its arguments there, it can be pickled, as from a worker.
        super().__init__(code, message, hint, file, line, column, excerpt)
        self.code = code
        self.message = message
        self.hint = hint
        self.file = file
        self.line = line
        self.column = column
        self.excerpt = excerpt

    def __str__(self) -> str:
        place = "".join(f"{part}:" for part in (self.file, self.line, self.column) if part)
        lines = [
            f"{place} {self.code}: {self.message}".lstrip(),
            self.excerpt.rstrip("\n"),
            self.hint and f"hint: {self.hint}",
        ]
        return "\n".join(filter(None, lines))
