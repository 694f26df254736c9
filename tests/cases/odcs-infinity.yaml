- id: an-infinite-value-meets-no-threshold
  only: [duckdb, sqlite, postgres, clickhouse, spark, trino, bigquery]
  tables:
    t: {columns: {high: double, low: double, w: double}, rows: [[.inf, -.inf, 1.5e+308], [1, 1, 1]]}
  contract: |
    schema:
      - name: t
        properties: [{name: high, logicalType: number}, {name: low, logicalType: number}, {name: w, logicalType: number}]
        quality:
          - {id: above, query: 'SELECT MAX(high) FROM t', mustBeGreaterThan: 0}
          - {id: below, query: 'SELECT MIN(low) FROM t', mustBeLessThan: 0}
          - {id: other, query: 'SELECT MAX(high) FROM t', mustNotBe: 0}
          - {id: outside, query: 'SELECT MIN(low) FROM t', mustNotBeBetween: [0, 1]}
          - {id: builtin, engine: vowlc, implementation: 'max_in_range(column := high, min_v := 0)'}
          - {id: large, query: 'SELECT MAX(w) FROM t', mustBeGreaterThan: 0}
  expect: {t.above: [failed], t.below: [failed], t.other: [failed], t.outside: [failed], t.builtin: [failed], t.large: [passed]}
  exit: 1
