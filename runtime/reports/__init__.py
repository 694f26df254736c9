"""A run's report in each format. A format is the module of its name, with a function `render(report) -> str`."""

from importlib import import_module

from vowlc.runtime.results import Report, Result

FORMATS = ("text", "json", "junit", "html", "github")


def render(report: Report, format: str) -> str:
    text: str = import_module(f"{__name__}.{format}").render(report.redact())
    return text


def finding(result: Result) -> str:
    """With the models that a failed audit holds back."""
    return result.explanation + (f"; blocks {', '.join(result.blocked)}" if result.blocked else "")
