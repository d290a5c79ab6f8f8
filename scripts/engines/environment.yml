# The real engines that tufa's SQL is tried on. About 3 GB, and no part of the default tests.
name: tufa-engines
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - python-duckdb=1.5.1
  - openjdk=17
  - pyspark=4.1.2
  - trino-server=434
  - trino-python-client=0.333
  - postgresql=18
  - psycopg=3.3
