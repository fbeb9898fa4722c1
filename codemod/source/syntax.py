"""Text to syntax tree."""

import ast
import warnings


def parse(text: str) -> ast.Module:
    """Raises SyntaxError, whatever is wrong."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (RecursionError, MemoryError):
        raise SyntaxError("an expression nests too deeply") from None
    except ValueError as error:
        raise SyntaxError(str(error)) from None
