# Packs the build that ./dev made. Conda's libraries keep their interface within the ranges that
# they export, so it runs in any environment that has them at the versions of the build.
package:
  name: ashtrace
  version: ${{ ashtrace }}

build:
  python:
    version_independent: true
  script:
    - ${{ cmake_program }} --install ${{ build_folder }} --prefix $PREFIX --strip
    - cp -rL $RECIPE_DIR/../python/ashtrace $SP_DIR/
    - find $SP_DIR/ashtrace -name __pycache__ -prune -exec rm -r {} +
    - cp $PREFIX/lib/libashtrace.so $SP_DIR/ashtrace/
    - cp $RECIPE_DIR/../LICENSE .

requirements:
  host:
    - python
    - geographiclib-cpp
    - h3
    - libarrow
    - libhwy
    - libiconv
    - libparquet
    - libsodium
    - openssl
    - libsqlite
    - openssl
    - pugixml
    - tbb-devel
    - tomlplusplus
  run:
    - python >=3.10
    - ${{ pin_compatible('h3') }}
    - bubblewrap
    - libgcc >=14
    - libstdcxx >=14
    - pyarrow-core
    - tzdata

about:
  license: Apache-2.0
  license_file: LICENSE
  summary: What would this data release reveal about people, and how can I publish it safely?
