# The engines that run tufa's Substrait plans. They do not install beside the build tools.
name: tufa-substrait
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - python-duckdb=1.5.1
  - datafusion=44
  - pyarrow=20
  - pytest=9.1
  - pyyaml=6
