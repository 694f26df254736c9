"""A CSV file that spells NULL as `NA`, as R writes it."""

from support.cli import vowlc

FILES = {"t.csv": 'code,n\nNA,1\n"NA",NA\nSG,\n'}
BODY = """
    servers: [{server: s, type: local, path: t.csv, customProperties: [{property: nullValues, value: [NA]}]}]
    schema: [{name: t, properties: [{name: code, required: true}, {name: n, logicalType: integer, required: true}]}]
"""


def test_it_is_a_value_until_the_user_says_otherwise(check):
    outcome = check(BODY.replace("nullValues", "owner"), FILES)
    assert outcome.faults == {"t.n.type": ("failed", 1), "t.n.required": ("failed", 1)}
    assert "--null" in outcome.checks["t.n.type"]["message"]


def test_the_option_and_the_server_make_it_null_unless_it_is_quoted(check):
    expected = {"t.code.required": ("failed", 1), "t.n.required": ("failed", 2)}
    assert check(BODY, FILES, data=()).faults == expected
    assert check(BODY, FILES, "--null", "NA").faults == expected


def test_a_draft_remembers_it(check):
    check(BODY, FILES)
    assert vowlc("init", "t.csv", "--null", "NA", "-o", "draft.yaml").exit == 0
    assert vowlc("run", "draft.yaml", "--format", "json").verdicts["t.n.type"] == ("passed", 0)
