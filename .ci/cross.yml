# Other compilers and standard libraries, for .ci/portability.
name: tufa-cross
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-aarch64=14
  - libcxx-devel=22
  # With none of the libraries that the archive must do without.
  - gxx=14
