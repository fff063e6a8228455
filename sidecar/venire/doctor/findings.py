"""What the doctor reports. Whatever is not in order comes with a way to mend it."""

from enum import StrEnum
from typing import NamedTuple


class Check(StrEnum):
    SETTINGS = "settings"
    CERTIFICATES = "certificates"
    REACHABILITY = "reachability"
    CLOCKS = "clocks"
    MODELS = "models"
    STORE = "store"


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILURE = "failure"


class Finding(NamedTuple):
    check: Check
    subject: str
    status: Status
    found: str
    mend: str = ""


class About(NamedTuple):
    """Makes the findings of one check on one subject."""

    check: Check
    subject: str

    def ok(self, found: str) -> Finding:
        return Finding(self.check, self.subject, Status.OK, found)

    def warning(self, found: str, mend: str) -> Finding:
        return Finding(self.check, self.subject, Status.WARNING, found, mend)

    def failure(self, found: str, mend: str) -> Finding:
        return Finding(self.check, self.subject, Status.FAILURE, found, mend)
