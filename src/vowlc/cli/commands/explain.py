"""`vowlc explain`."""

import re
from textwrap import indent

import click

from vowlc.cli.console import print_output
from vowlc.linter import all_rules, rule_named

_EXAMPLE = re.compile(r"```\w+ (bad|good)\n(.*?)```\n?", re.DOTALL)


@click.command("explain")
@click.argument("rule", required=False)
def command(rule: str | None) -> None:
    """Print a lint rule's manual page or, with no RULE, list the rules."""
    if rule is None:
        for each in all_rules().values():
            print_output(f"{each.name:<24}{each.severity:<9}{each.summary}\n")
        return
    found = rule_named(rule)
    print_output(f"{click.style(found.name, bold=True)} ({found.severity})\n\n")
    print_output(
        _EXAMPLE.sub(lambda each: f"{each[1].title()}:\n{indent(each[2], '    ')}\n", found.manual).rstrip() + "\n"
    )
