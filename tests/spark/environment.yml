# For ./dev spark: the tests in this folder, and the Spark benchmark.
name: ashtrace-spark
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.12.*
  - pyspark >=4.0,<5
  - openjdk 21.*
  - pyarrow 25.*
  - pandas >=2.2,<3
  - numpy >=2,<3
  - pytest >=8,<10
