"""`-verify-diagnostics`: comments such as `// expected-error @+1 {{part of the message}}`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from .._error import Error

_COMMENT = re.compile(
    r"expected-(?P<kind>error|warning|remark|note)(?P<regex>-re)? *"
    r"(?:@(?P<place>[+-][0-9]{1,9}|above|below|unknown))? *\{\{(?P<text>.*)\}\}\s*$"
)


class _Expectation(NamedTuple):
    comment: re.Match[str]
    written_in: int
    line: int | None

    def is_met_by(self, error: Error) -> bool:
        if self.comment["kind"] != "error" or self.line != error.line:
            return False
        if not self.comment["regex"]:
            return self.comment["text"] in error.cause
        # Text and `{{patterns}}` alternate.
        parts = re.split(r"\{\{(.*?)\}\}", self.comment["text"])
        pattern = "".join(
            f"(?:{p})" if index % 2 else re.escape(p) for index, p in enumerate(parts)
        )
        try:
            return re.search(pattern, error.cause) is not None
        except re.error:
            return False


def unmet_expectations(text: bytes, errors: list[Error]) -> list[Error]:
    """Returns the errors that no comment expects, and one for each comment that got none."""
    # Our messages have no notes: all that they say is in the error itself.
    waiting = [each for each in _expectations(text) if each.comment["kind"] != "note"]
    problems = []
    for error in errors:
        if met := next((each for each in waiting if each.is_met_by(error)), None):
            waiting.remove(met)
        else:
            error.cause = f"unexpected error: {error.cause}"
            problems.append(error)
    for comment, line, _ in waiting:
        cause = f'expected {comment["kind"]} "{comment["text"]}" was not produced'
        problems.append(Error(cause, None, line, comment.start() + 1))
    return problems


def _expectations(text: bytes) -> Iterator[_Expectation]:
    above = 0  # `@above` and `@below` skip the lines that have expectations.
    for_next_line: list[_Expectation] = []
    for number, line in enumerate(text.decode(errors="replace").split("\n"), start=1):
        comment = _COMMENT.search(line)
        if not comment:
            yield from (each._replace(line=number) for each in for_next_line)
            above, for_next_line = number, []
        elif comment["place"] == "below":
            for_next_line.append(_Expectation(comment, number, 0))
        elif comment["place"] == "above":
            yield _Expectation(comment, number, above)
        elif comment["place"] == "unknown":
            yield _Expectation(comment, number, None)
        else:
            yield _Expectation(comment, number, number + int(comment["place"] or 0))
    yield from for_next_line
