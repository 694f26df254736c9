# Division by zero in users' SQL. A rule with no stated dialect is PostgreSQL's, where it raises.

- id: a-division-by-zero-is-an-error
  tables:
    t: {columns: {a: bigint, b: bigint, w: double}, rows: [[5, 0, 0], [1, 2, 2]]}
  contract: |
    schema:
      - name: t
        properties: [{name: a, logicalType: integer}, {name: b, logicalType: integer}, {name: w, logicalType: number}]
        quality:
          - {id: above, query: 'SELECT COUNT(*) FROM t WHERE a / w > 1', mustBe: 0}
          - {id: below, query: 'SELECT COUNT(*) FROM t WHERE a / w < 0', mustBe: 0}
          - {id: whole, query: 'SELECT COUNT(*) FROM t WHERE a / b > 1', mustBe: 0}
          - {id: rest, query: 'SELECT * FROM t WHERE a > 0 AND a % b > 1', mustBe: 0}
          - {id: mean, query: 'SELECT AVG(a / w) FROM t', mustBeLessThan: 1}
          - {id: inner, query: 'SELECT COUNT(*) FROM t WHERE COALESCE(a / w / a, 0) > 1', mustBe: 0}
          - {id: group, query: 'SELECT a FROM t GROUP BY a HAVING SUM(a) / SUM(w) > 1', mustBe: 0}
  expect: {t.above: [error], t.below: [error], t.whole: [error], t.rest: [error], t.mean: [error], t.inner: [error], t.group: [error]}
  exit: 2

- id: a-division-that-its-author-guards-does-not-raise
  tables:
    t: {columns: {a: bigint, b: bigint, w: double}, rows: [[5, 0, 0], [7, 2, 2], [1, 2, 2], [null, null, null]]}
  contract: |
    schema:
      - name: t
        properties: [{name: a, logicalType: integer}, {name: b, logicalType: integer}, {name: w, logicalType: number}]
        quality:
          - {id: before, query: 'SELECT COUNT(*) FROM t WHERE w <> 0 AND a / w > 1', mustBe: 1}
          - {id: by_another, query: 'SELECT COUNT(*) FROM t WHERE (a <> 5 AND a % b = 1) AND a < 9', mustBe: 2}
          - {id: either, query: 'SELECT COUNT(*) FROM t WHERE b = 0 OR a / b = 3', mustBe: 2}
          - {id: negated, query: 'SELECT COUNT(*) FROM t WHERE NOT (w <> 0 AND a / w > 1)', mustBe: 2}
          - {id: nested, query: 'SELECT COUNT(*) FROM t WHERE a = 1 OR (w > 0 AND a / w > 1) OR (b > 0 AND a / b > 9)', mustBe: 2}
          - {id: by_case, query: 'SELECT SUM(CASE WHEN b = 0 THEN 100 ELSE a / b END) FROM t', mustBe: 103}
          - {id: by_nullif, query: 'SELECT AVG(a / NULLIF(w, 0)) FROM t', mustBe: 2}
          - {id: by_where, query: 'SELECT AVG(a / w) FROM t WHERE w > 0', mustBe: 2}
          - {id: by_filter, query: 'SELECT SUM(a / w) FILTER (WHERE w > 0) FROM t', mustBe: 4}
  expect: {t.before: [passed], t.by_another: [passed], t.either: [passed], t.negated: [passed], t.nested: [passed],
    t.by_case: [passed], t.by_nullif: [passed], t.by_where: [passed], t.by_filter: [passed]}
  exit: 0

- id: null-over-zero-is-null
  tables:
    t: {columns: {a: bigint, b: bigint, w: double}, rows: [[null, 0, 0], [7, 2, 2]]}
  contract: |
    schema:
      - name: t
        properties: [{name: a, logicalType: integer}, {name: b, logicalType: integer}, {name: w, logicalType: number}]
        quality: [{query: 'SELECT SUM(a / w + a / b + a % b) FROM t', mustBe: 7.5}]
  expect: {t.sql: [passed, 7.5]}
  exit: 0

- id: a-zero-is-found-inside-a-divisor
  tables:
    t: {columns: {a: bigint, b: bigint}, rows: [[5, 0], [7, 2]]}
  contract: |
    schema:
      - name: t
        properties: [{name: a, logicalType: integer}, {name: b, logicalType: integer}]
        quality:
          - {id: rest, query: 'SELECT COUNT(*) FROM t WHERE a % (a % b) > 9', mustBe: 0}
          - {id: whole, query: 'SELECT COUNT(*) FROM t WHERE a / (a / b) > 9', mustBe: 0}
  expect: {t.rest: [error], t.whole: [error]}
  exit: 2

- id: mysql-gives-null-for-a-division-by-zero
  args: [--source-dialect, mysql]
  tables:
    t: {columns: {a: bigint, b: bigint}, rows: [[5, 0], [7, 2]]}
  contract: |
    schema:
      - name: t
        properties: [{name: a, logicalType: integer}, {name: b, logicalType: integer}]
        quality:
          - {id: fraction, query: 'SELECT AVG(a / b) FROM t', mustBe: 3.5}
          - {id: whole, query: 'SELECT AVG(a DIV b) FROM t', mustBe: 3}
          - {id: rest, query: 'SELECT COUNT(*) FROM t WHERE a % b IS NULL', mustBe: 1}
  expect: {t.fraction: [passed], t.whole: [passed], t.rest: [passed]}
  exit: 0

- id: duckdbs-own-infinity-meets-no-threshold
  only: [duckdb]
  args: [--source-dialect, duckdb]
  tables: &zeros
    t: {columns: {a: bigint, b: bigint}, rows: [[1, 0], [2, 0]]}
  contract: &over-zeros |
    schema:
      - name: t
        properties: [{name: a, logicalType: integer}, {name: b, logicalType: integer}]
        quality:
          - {id: rows, query: 'SELECT AVG(a / b) FROM t', mustBeGreaterThan: 0.9}
          - {id: negative, query: 'SELECT MIN(-a / b) FROM t', mustBeLessThan: 1}
          - {id: nan, query: 'SELECT MAX(b / b) FROM t', mustNotBe: 1}
          - {id: above, query: 'SELECT COUNT(*) FROM t WHERE a / b > 1', mustBe: 0}
  expect: {t.rows: [failed], t.negative: [failed], t.nan: [failed], t.above: [failed, 2]}
  exit: 1

- id: duckdbs-infinity-is-an-error-elsewhere
  only: [sqlite, postgres, mysql, mariadb, clickhouse, spark, trino, bigquery]
  args: [--source-dialect, duckdb]
  tables: *zeros
  contract: *over-zeros
  expect: {t.rows: [error], t.negative: [error], t.nan: [error], t.above: [error]}
  exit: 2

- id: a-translated-ratio-of-totals-over-zero-has-no-value
  only: [duckdb, sqlite, mysql, mariadb, clickhouse, spark, trino, bigquery]
  tables:
    t: {columns: {n: bigint}, rows: [[null], [null]]}
  contract: |
    schema:
      - name: t
        properties: [{name: n, logicalType: integer}]
        quality:
          - {id: tested, query: 'SELECT 100.0 * COUNT(*) / COUNT(n) > 50 FROM t', mustBe: 1}
          - {id: whole, query: 'SELECT COUNT(*) / COUNT(n) FROM t', mustBeGreaterThan: 0}
  expect: {t.tested: [failed, null], t.whole: [failed, null]}
  exit: 1

- id: a-ratio-that-is-not-the-rules-value-is-no-exception
  tables:
    t: {columns: {g: bigint, a: double, b: double}, rows: [[1, 5, 0], [2, 1, 2]]}
  contract: |
    schema:
      - name: t
        properties: [{name: g, logicalType: integer}, {name: a, logicalType: number}, {name: b, logicalType: number}]
        quality:
          - {id: derived, query: 'SELECT COUNT(*) FROM (SELECT SUM(a) / SUM(b) AS r FROM t GROUP BY g) x WHERE r > 1', mustBe: 0}
          - {id: cte, query: 'WITH x AS (SELECT SUM(a) / SUM(b) AS r FROM t GROUP BY g) SELECT MAX(r) FROM x', mustBeLessThan: 1}
          - {id: window, query: 'SELECT MAX(r) FROM (SELECT a / SUM(b) OVER (PARTITION BY g) AS r FROM t) x', mustBeLessThan: 1}
  expect: {t.derived: [error], t.cte: [error], t.window: [error]}
  exit: 2
