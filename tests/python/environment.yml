# Where the wheel is tried: a later Python than it was built with, and no compiler.
name: tufa-wheel-tests
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pip=26
  - python-duckdb=1.5.1
  - pyarrow-core=25
  - distributed=2026.8
  - pytest=9.1
  - mypy=1.20
  - sqlglot=28.10
