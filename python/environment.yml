# What scripts/wheel builds with, besides the compilers of the project's own environment.
name: tufa-wheel
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - nanobind=2.12
  - scikit-build-core=1.1
  - python-build=1.6
  - auditwheel=6.6
  - patchelf=0.19
