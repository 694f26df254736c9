"""Puts a long `--help` under headings."""

import click

# By parameter name. The others come first, as plain options.
_HEADINGS = {
    "Where the data is": ("data", "connect", "server", "trust_host", "encoding", "nulls", "decimal_separator"),
    "What is checked": ("select", "where", "start", "end", "now", "no_extra_columns", "enable_row_security", "strict"),
    "How rules are read": ("var", "source_dialect", "allow_table"),
    "Report and rows": ("format", "show_rows", "output", "output_mode", "output_format", "check_info"),
}


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        records = {each.name: record for each in options if (record := each.get_help_record(ctx))}
        sections = {
            heading: [records.pop(name) for name in names if name in records] for heading, names in _HEADINGS.items()
        }
        for heading, section in {"Options": list(records.values()), **sections}.items():
            with formatter.section(heading):
                formatter.write_dl(section)
