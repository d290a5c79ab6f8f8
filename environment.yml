name: tufa
channels:
  - conda-forge
  - nodefaults
dependencies:
  # To build.
  - gxx=14
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - antlr=4.13.2
  - antlr-cpp-runtime=4.13.1
  - fmt=12.2
  - nlohmann_json=3.12
  - cli11=2.7
  - editline=1.17
  # For npm, which has dagre for the plan page, and DuckDB's header.
  - nodejs=26
  # For the example engine.
  - libduckdb=1.5.1
  # For the Python package.
  - nanobind=2.12
  - scikit-build-core=1.1
  - pip=26
  # To test and measure.
  - clangxx=22
  - gtest=1.17
  - rapidcheck=2023.4.13
  - benchmark=1.9.5
  - python=3.11
  - python-duckdb=1.5.1
  - datasketches=5.2
  - jsonschema=4.26
  - pytest=9.1
  # To lint.
  - clang-tools=22
  - ruff=0.16
  - mypy=1.20
