from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ListAuditRecordsRequest(_message.Message):
    __slots__ = ("subject", "name", "kind", "since", "until", "before", "most")
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    MOST_FIELD_NUMBER: _ClassVar[int]
    subject: str
    name: str
    kind: str
    since: float
    until: float
    before: int
    most: int
    def __init__(self, subject: _Optional[str] = ..., name: _Optional[str] = ..., kind: _Optional[str] = ..., since: _Optional[float] = ..., until: _Optional[float] = ..., before: _Optional[int] = ..., most: _Optional[int] = ...) -> None: ...

class ListAuditRecordsResponse(_message.Message):
    __slots__ = ("records", "before")
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    records: _containers.RepeatedScalarFieldContainer[bytes]
    before: int
    def __init__(self, records: _Optional[_Iterable[bytes]] = ..., before: _Optional[int] = ...) -> None: ...

class SignAuditCheckpointRequest(_message.Message):
    __slots__ = ("kept_sizes", "accept_cut")
    KEPT_SIZES_FIELD_NUMBER: _ClassVar[int]
    ACCEPT_CUT_FIELD_NUMBER: _ClassVar[int]
    kept_sizes: _containers.RepeatedScalarFieldContainer[int]
    accept_cut: bool
    def __init__(self, kept_sizes: _Optional[_Iterable[int]] = ..., accept_cut: bool = ...) -> None: ...

class ConsistencyProof(_message.Message):
    __slots__ = ("hashes",)
    HASHES_FIELD_NUMBER: _ClassVar[int]
    hashes: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, hashes: _Optional[_Iterable[bytes]] = ...) -> None: ...

class SignAuditCheckpointResponse(_message.Message):
    __slots__ = ("checkpoint", "proofs")
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    PROOFS_FIELD_NUMBER: _ClassVar[int]
    checkpoint: bytes
    proofs: _containers.RepeatedCompositeFieldContainer[ConsistencyProof]
    def __init__(self, checkpoint: _Optional[bytes] = ..., proofs: _Optional[_Iterable[_Union[ConsistencyProof, _Mapping]]] = ...) -> None: ...

class VerifyAuditRequest(_message.Message):
    __slots__ = ("kept",)
    KEPT_FIELD_NUMBER: _ClassVar[int]
    kept: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, kept: _Optional[_Iterable[bytes]] = ...) -> None: ...

class AuditProblem(_message.Message):
    __slots__ = ("code", "detail")
    CODE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    code: str
    detail: str
    def __init__(self, code: _Optional[str] = ..., detail: _Optional[str] = ...) -> None: ...

class VerifyAuditResponse(_message.Message):
    __slots__ = ("records", "signed", "checkpoints", "compared", "adopted", "accepted_cuts", "opened_at", "problem_count", "problems")
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    SIGNED_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINTS_FIELD_NUMBER: _ClassVar[int]
    COMPARED_FIELD_NUMBER: _ClassVar[int]
    ADOPTED_FIELD_NUMBER: _ClassVar[int]
    ACCEPTED_CUTS_FIELD_NUMBER: _ClassVar[int]
    OPENED_AT_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_COUNT_FIELD_NUMBER: _ClassVar[int]
    PROBLEMS_FIELD_NUMBER: _ClassVar[int]
    records: int
    signed: int
    checkpoints: int
    compared: int
    adopted: int
    accepted_cuts: int
    opened_at: float
    problem_count: int
    problems: _containers.RepeatedCompositeFieldContainer[AuditProblem]
    def __init__(self, records: _Optional[int] = ..., signed: _Optional[int] = ..., checkpoints: _Optional[int] = ..., compared: _Optional[int] = ..., adopted: _Optional[int] = ..., accepted_cuts: _Optional[int] = ..., opened_at: _Optional[float] = ..., problem_count: _Optional[int] = ..., problems: _Optional[_Iterable[_Union[AuditProblem, _Mapping]]] = ...) -> None: ...

class ExportAuditRequest(_message.Message):
    __slots__ = ("round_id", "member", "since", "until", "without_texts", "size", "start")
    ROUND_ID_FIELD_NUMBER: _ClassVar[int]
    MEMBER_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_TEXTS_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    round_id: str
    member: str
    since: float
    until: float
    without_texts: bool
    size: int
    start: int
    def __init__(self, round_id: _Optional[str] = ..., member: _Optional[str] = ..., since: _Optional[float] = ..., until: _Optional[float] = ..., without_texts: bool = ..., size: _Optional[int] = ..., start: _Optional[int] = ...) -> None: ...

class ExportAuditResponse(_message.Message):
    __slots__ = ("page",)
    PAGE_FIELD_NUMBER: _ClassVar[int]
    page: bytes
    def __init__(self, page: _Optional[bytes] = ...) -> None: ...
