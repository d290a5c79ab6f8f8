"""Names and files in DuckDB's SQL."""

import glob
import os
from collections.abc import Sequence

Path = str | os.PathLike[str]
# A file, a pattern or a folder, or several.
ParquetSource = Path | Sequence[Path]


def quoted(name: str, mark: str = '"') -> str:
    return mark + name.replace(mark, mark * 2) + mark


def patterns_of(source: ParquetSource) -> list[str]:
    """Local paths are absolute, since a worker may have another current folder."""
    paths = [os.fspath(path) for path in ([source] if isinstance(source, str | os.PathLike) else source)]
    paths = [path if "://" in path else os.path.abspath(path) for path in paths]
    return [os.path.join(glob.escape(path), "**", "*.parquet") if os.path.isdir(path) else path for path in paths]


def listed(texts: Sequence[str]) -> str:
    return "[" + ", ".join(quoted(text, "'") for text in texts) + "]"
