"""Names that the other tools define and vowlc does not run. A rule that uses one is skipped, not misspelled."""


def _split_names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# The first word of a check.
SODA_CHECKS = _split_names(
    """anomaly anomaly_score anomaly_detection change schema group group_by distribution_difference rows rows_diff
    reconciliation percentile variance var_pop var_samp stddev_pop freshness"""
)
AGGREGATES = _split_names(
    """mean median mode percentile approx_percentile approx_count_distinct variance var_pop var_samp stddev_pop
    stddev_samp skewness kurtosis"""
)
# Only those that resemble a supported name need to be listed, here and below.
EXPECTATIONS = _split_names(
    """column_median_to_be_between column_quantile_values_to_be_between column_most_common_value_to_be_in_set
    column_proportion_of_non_null_values_to_be_between column_pair_values_to_be_in_set
    column_values_to_be_in_type_list column_values_to_be_of_type column_values_to_be_increasing
    column_values_to_be_decreasing column_values_to_match_like_pattern column_values_to_match_like_pattern_list
    column_values_to_not_match_like_pattern column_values_to_not_match_like_pattern_list
    column_value_z_scores_to_be_less_than multicolumn_values_to_be_unique multicolumn_values_to_be_equal
    table_column_count_to_be_between table_column_count_to_equal table_row_count_to_equal_other_table"""
)
DQX_FUNCTIONS = _split_names(
    """is_valid_json is_valid_email is_valid_uuid is_valid_url is_not_in_future is_not_in_near_future
    is_greater_than is_less_than"""
)
UNSUPPORTED_KEYS = _split_names(
    """valid_format invalid_format missing_format valid_values invalid_values missing_values valid_regex invalid_regex
    missing_regex valid_values_reference_data valid_reference_data"""
)
