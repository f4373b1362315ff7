"""One log line an event, on standard error: JSON, or plain words on a terminal."""

import logging
import re
import sys

import structlog
from structlog.typing import Processor

_URL_PASSWORD = re.compile(r'(://[^/\s:@"]*):[^/\s"]*@')
_API_KEY = re.compile(r"pwk_[0-9a-f]{48}")


class _Formatter(structlog.stdlib.ProcessorFormatter):
    """The last defence: a library's message may quote a URL or a header."""

    def format(self, record: logging.LogRecord) -> str:
        return _API_KEY.sub("***", _URL_PASSWORD.sub(r"\1:***@", super().format(record)))


def set_up_logs(level: str) -> None:
    stamps: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.stdlib.add_logger_name,
        structlog.processors.TimeStamper(fmt="iso"),
        # Plain tracebacks: the richer ones print local variables, which may hold a password.
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[*stamps, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    render: Processor = structlog.processors.JSONRenderer()
    if sys.stderr.isatty():
        render = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(render, foreign_pre_chain=stamps))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("plumewatch").setLevel(level.upper())
    # It logs every attempt to reconnect. The bus reports each outage once.
    logging.getLogger("kafka").setLevel(logging.INFO if level == "debug" else logging.CRITICAL)
