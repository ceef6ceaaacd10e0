"""An exception, as the user sees it."""

import re
import traceback

# componentize-py mounts each folder of the Python path as `/0`, `/1` and so on.
_OWN_FILE = re.compile(r"/\d+/(?!(?:.*/)?inlay_sdk/)(.+)")


def own_file(file: str) -> str | None:
    """The name of a file within the pack, or `None` for one of the SDK or of the standard library."""
    found = _OWN_FILE.fullmatch(file)
    return found[1] if found else None


def explain(error: BaseException) -> str:
    """The exception's type and message, the line that raised it, and the line of `pack.py` that led there."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    message = str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 0))
        message = error.msg
    said = f"{type(error).__name__}: {message}" if message else type(error).__name__
    own = [f"{name}:{line}" for file, line in places if (name := own_file(file))]
    lines = dict.fromkeys(own[-1:] + [place for place in own if place.startswith("pack.py:")][-1:])
    return (f"{said} (at {', from '.join(lines)})" if own else said).encode(errors="replace").decode()
