"""JSON logs that cannot hold personal data, whoever writes them.

Libraries put values into messages and exceptions. So of their records we keep the unfilled
template and the place, and of any exception its type and frames.
"""

import logging
import sys
import threading
import traceback
from types import TracebackType
from typing import TextIO
from uuid import UUID

import structlog
from structlog.typing import EventDict, Processor

log: structlog.typing.FilteringBoundLogger = structlog.get_logger()


def configure_logs(process: str, level: int = logging.INFO) -> None:
    """Send our lines, the libraries' and every uncaught error to standard error."""
    write_logs(sys.stderr, process, level)
    logging.basicConfig(handlers=[LibraryHandler()], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    sys.excepthook = _log_uncaught
    threading.excepthook = lambda args: log.critical("thread crashed", error=args.exc_value)
    sys.unraisablehook = lambda args: log.error("exception ignored", error=args.exc_value)


def write_logs(stream: TextIO, process: str, level: int = logging.INFO) -> None:
    def name_process(_: object, __: str, event: EventDict) -> EventDict:
        return {"process": process, **event}

    processors: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", key="at"),
        name_process,
        _drop_exc_info,
        structlog.processors.JSONRenderer(default=_without_values),
    ]
    structlog.configure(
        processors=processors,
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(stream),
    )


def describe(error: BaseException) -> list[str]:
    """The types and frames of an exception and its causes, without any text."""
    lines: list[str] = []
    current: BaseException | None = error
    while current is not None and len(lines) < 100:
        kind = type(current)
        lines.append(f"{kind.__module__}.{kind.__qualname__}")
        lines += [
            f"  {frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(current.__traceback__)
        ]
        if isinstance(current, BaseExceptionGroup):
            lines += describe(current.exceptions[0])
        current = current.__cause__ or current.__context__
    return lines


def _drop_exc_info(_: object, __: str, event: EventDict) -> EventDict:
    event.pop("exc_info", None)
    return event


def _without_values(value: object) -> object:
    """What JSON has no form for. The stock fallback is `repr`, which tells everything."""
    if isinstance(value, BaseException):
        return describe(value)
    return str(value) if isinstance(value, UUID) else f"<{type(value).__name__}>"


def _log_uncaught(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
    log.critical("process crashed", error=error)


class LibraryHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Without arguments, the message may have been filled in already.
        template = record.msg if record.args and isinstance(record.msg, str) else None
        log.log(
            min(record.levelno // 10 * 10, logging.CRITICAL),
            "library message",
            source=f"{record.name}:{record.lineno}",
            template=template,
            error=record.exc_info[1] if record.exc_info else None,
        )
