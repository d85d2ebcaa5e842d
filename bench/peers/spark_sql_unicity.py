"""Sampled unicity of a city's traces at 1 to 4 points, in plain Spark SQL."""

from typing import Any

SAMPLES = 10_000

# People and points become 64-bit hashes as they are read. The sample is broadcast, so the table is
# never shuffled: only the rows that match a drawn point are, once, by person. Each person's
# matches are then checked against the sets whose first point they have.
VIEWS = {
    "visits": """
        SELECT xxhash64(user) AS person,
               xxhash64(lat, lon, unix_seconds(CAST(time AS TIMESTAMP)) DIV 3600) AS point
        FROM traces""",
    "chosen": f"""
        SELECT DISTINCT xxhash64(user) AS person FROM traces ORDER BY person LIMIT {SAMPLES}""",
    "holders": """
        SELECT /*+ BROADCAST(drawn) */ person, collect_set(point) AS points
        FROM visits SEMI JOIN (SELECT DISTINCT explode(points) AS point FROM draws) drawn
          USING (point)
        GROUP BY person""",
}
DRAW = """
CACHE TABLE draws AS
SELECT /*+ BROADCAST(chosen) */ person,
       slice(array_sort(collect_set(struct(xxhash64(person, point), point))), 1, 4).point AS points
FROM visits SEMI JOIN chosen USING (person)
GROUP BY person
"""
COUNT = """
WITH depths AS (
  SELECT /*+ BROADCAST(d) */ d.person, size(d.points) AS size, max(CASE
      WHEN h.person = d.person THEN 0
      WHEN NOT array_contains(h.points, get(d.points, 1)) THEN 1
      WHEN NOT array_contains(h.points, get(d.points, 2)) THEN 2
      WHEN NOT array_contains(h.points, get(d.points, 3)) THEN 3
      ELSE 4 END) AS shared
  FROM (SELECT person, points, explode(points) AS first FROM holders) h
  JOIN draws d ON h.first = d.points[0]
  GROUP BY d.person, size(d.points))
SELECT {shares} FROM depths
"""
SHARE = "avg(CAST(shared < {p} AS INT)) FILTER (WHERE size >= {p})"


def unicity(traces: Any) -> list[float]:
    spark = traces.sparkSession
    traces.createOrReplaceTempView("traces")
    for name in ("visits", "chosen"):
        spark.sql(VIEWS[name]).createOrReplaceTempView(name)
    spark.sql(DRAW)
    spark.sql(VIEWS["holders"]).createOrReplaceTempView("holders")
    shares = ", ".join(SHARE.format(p=p) for p in (1, 2, 3, 4))
    found = list(spark.sql(COUNT.format(shares=shares)).first())
    spark.catalog.dropTempView("draws")
    return found
