import pytest

from vowlc import validate_data


@pytest.fixture
def validate():
    """Check the table `t`, with `properties` by name. Return the status and value of each check that did not pass."""

    def validate(source, properties, *queries):
        rules = [{"id": f"rule{index}", "query": query, "mustBe": 0} for index, query in enumerate(queries)]
        table = {"name": "t", "properties": [{"name": name, **fields} for name, fields in properties.items()]}
        contract = {"apiVersion": "v3.1.0", "schema": [table | {"quality": rules}]}
        with validate_data(contract, adapters={"t": source}) as result:
            print(result.render("text"))
            checks = (check for check in result.check_results if check.status != "PASSED")
            return {check.check_id.removeprefix("t."): (check.status.lower(), check.actual_value) for check in checks}

    return validate
