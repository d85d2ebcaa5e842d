name: ashtrace
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - gxx 14.*
  - cmake >=3.28,<5
  - ninja >=1.11,<2
  - ccache >=4.9,<5
  - mold >=2.30,<3
  - pkg-config >=0.29,<1
  - nodejs >=20,<27
  # Libraries
  - libarrow 25.*
  - libparquet 25.*
  - h3 >=4.4,<5
  - geographiclib-cpp >=2.3,<3
  - tbb-devel >=2021.12,<2024
  - libhwy >=1.2,<2
  - eigen >=3.4,<6
  - libboost-headers >=1.85,<2
  - libsodium >=1.0.20,<2
  - openssl >=3,<4
  - cli11 >=2.4,<3
  - nlohmann_json >=3.11,<4
  - inja >=3.5,<4
  - indicators >=2.3,<3
  - tomlplusplus >=3.3,<4
  - fast_float >=8,<9
  - tzdata >=2025a
  - pugixml >=1.14,<2
  - cpp-httplib >=0.28,<1
  - libsqlite >=3.45,<4
  - bubblewrap >=0.10,<1
  # Packages
  - scikit-build-core >=0.11,<2
  - auditwheel >=6,<7
  - patchelf >=0.17,<1
  - rattler-build >=0.40,<1
  # Tests
  - gtest >=1.14,<2
  - lemon 1.3.*
  - playwright-python >=1.50,<2
  - python 3.12.*
  - pytest >=8,<10
  - pytest-xdist >=3.6,<4
  - pyarrow 25.*
  - pandas >=2.2,<4
  - polars >=1.10,<2
  - python-duckdb >=1.1,<2
  - nbclient >=0.10,<1
  - ipykernel >=6.29,<8
  - numpy >=2,<3
  - scipy >=1.13,<2
  - pip >=24
  # Lint
  - clang >=22,<23  # for the built-in headers that clang-tidy needs
  - clang-format >=22,<23
  - clang-tools >=22,<23
  - ruff >=0.9,<1
  - mypy >=1.14,<3
  # An independent privacy accountant for the tests
  - pip:
      - dp-accounting >=0.5,<0.7
